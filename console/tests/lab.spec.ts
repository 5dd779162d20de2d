import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { button, card, enter, expect, inRepository, PROGRAM, test } from "./support";

const TRADER = inRepository("examples/broadcast/stock-trader.yaml");

const planOf = (file: string, strategy: string, ...flags: string[]) =>
  JSON.parse(execFileSync(PROGRAM, ["plan", "-f", file, "--strategy", strategy, "-o", "json", ...flags]).toString());
const shown = (joules: number) =>
  joules < 1 ? `${Number((1000 * joules).toPrecision(4))} mJ` : `${Number(joules.toPrecision(4))} J`;
const graph = (page: Page) => page.getByRole("group", { name: "Query network" });
const part = (page: Page, name: string) => graph(page).getByRole("button", { name: new RegExp(`^${name}(,|$)`) });
const body = (page: Page, name: string) => part(page, name).locator(".outline");
const inspector = (page: Page) => page.locator(".inspector");
const settled = (page: Page) => expect(page.locator("[aria-busy=true]")).toHaveCount(0);

async function centreOf(element: Locator) {
  const box = (await element.boundingBox())!;
  return [box.x + box.width / 2, box.y + box.height / 2] as const;
}

async function drag(page: Page, from: string, to?: string) {
  await settled(page);
  const corner = (await graph(page).boundingBox())!;
  await page.mouse.move(...(await centreOf(body(page, from))));
  await page.mouse.down();
  await page.mouse.move(...(to ? await centreOf(body(page, to)) : ([corner.x + 5, corner.y + 5] as const)), {
    steps: 4,
  });
  await page.mouse.up();
}

async function saved(page: Page, path: string) {
  await settled(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save YAML").click()]);
  await download.saveAs(path);
  return path;
}

test.beforeEach(async ({ page, controller }) => {
  await controller.serve();
  await page.goto(`${controller.url}/#lab`);
  await expect(graph(page)).toBeVisible();
});

test("the algorithms stand side by side with the engine's cuts, broadcasts and energy", async ({ page }) => {
  const names = {
    ServerOps: "server-ops",
    DataMinCut: "data-min-cut",
    PowerMinCut: "power-min-cut",
    "BOSe*": "bose",
    Optimize: "optimize",
  };
  for (const [name, strategy] of Object.entries(names)) {
    const plan = planOf(TRADER, strategy);
    await expect(card(page, name)).toContainText(shown(plan.joules));
    expect((await card(page, name).locator(".shape.server .label").allTextContents()).sort()).toEqual(
      plan.serverOperators.sort(),
    );
    const segments = await card(page, name)
      .getByRole("button")
      .evaluateAll((all) => all.map((each) => each.ariaLabel));
    expect(segments).toEqual(plan.broadcast.map((slot: { stream: string }) => `segment ${slot.stream}`));
  }
  await expect(card(page, "DataMinCut").locator(".edge.cut")).toHaveCount(4);
  const bins = [0, 0, 0, 0, 0, 0, 0, 0];
  for (const client of planOf(TRADER, "server-ops").clients) bins[Math.floor(client.joules / 0.1)]!++;
  await expect(
    page.getByRole("img", { name: `Clients in steps of 100 mJ: ServerOps ${bins.slice(0, 4).join(", ")}` }),
  ).toBeVisible();

  const size = async (name: string) => (await body(page, name).boundingBox())!.width;
  const width = async (name: string) => Number(await part(page, name).locator(".flow").getAttribute("stroke-width"));
  expect(await size("operator fund-profit")).toBeGreaterThan(1.5 * (await size("operator prices")));
  expect(await width("edge quotes → nasdaq")).toBeGreaterThan(3 * (await width("edge big-moves → headlines")));
});

test("every scenario opens, and flags and the index are shown", async ({ page }) => {
  await page.getByLabel("Scenario").selectOption("Flood watch");
  await expect(card(page, "ServerOps")).toContainText("does not fit into one cycle");
  await expect(card(page, "DataMinCut")).toContainText("1 client is too slow");
  await page.getByLabel("Scenario").selectOption("Airport");
  await expect(card(page, "Query network").getByRole("img", { name: "index" })).toBeVisible();
  await page.getByLabel("Broadcast", { exact: true }).selectOption("sorted");
  await expect(page.getByRole("img", { name: "index" })).toHaveCount(0);
  await page.getByLabel("Scenario").selectOption("Generated: 100 queries, 500 clients");
  await expect(card(page, "Query network")).toContainText("too large to draw");
  await page.getByLabel("Scenario").selectOption("Generated: 6 queries, 10 clients");
  await expect(part(page, "client client-10")).toBeVisible();
});

test("a click on any part shows its figures", async ({ page }) => {
  await body(page, "source quotes").click();
  await expect(inspector(page)).toContainText("Data a cycle144 kB");
  await body(page, "operator nasdaq").click();
  await expect(inspector(page)).toContainText("CPU cycles a cycle6 M");
  await page.mouse.click(...(await centreOf(part(page, "edge nasdaq → prices"))));
  await expect(inspector(page)).toContainText("Data a cycle43.2 kB");
  await body(page, "client reporter").click();
  await expect(inspector(page)).toContainText(`Energy under BOSe*${shown(planOf(TRADER, "bose").clients[4].joules)}`);
  await button(card(page, "DataMinCut"), "segment prices").click();
  await expect(inspector(page)).toContainText("Listeners4");
  await expect(page.getByRole("radio", { name: "DataMinCut" })).toBeChecked();
});

test("edited parameters reach the engine and the saved file, which loads again", async ({ page, controller }) => {
  await enter(page, "Bytes a second", "100000");
  await body(page, "source quotes").click();
  await enter(page, "Tuples a second", "55");
  await body(page, "operator nasdaq").click();
  await enter(page, "Selectivity", "0.9");
  await enter(page, "Name", "no");
  await expect(part(page, "edge no → prices")).toBeAttached();
  await body(page, "client reporter").click();
  await enter(page, "Tuning, W", "2.5");
  const file = await saved(page, controller.write("edited.yaml", ""));
  const { network, joules } = planOf(file, "bose", "--explain");
  expect(network.spec).toMatchObject({ broadcast: { bytesPerSecond: 100000 }, sources: [{ tuplesPerSecond: 55 }] });
  expect([
    network.spec.operators[0].name,
    network.spec.operators[0].selectivity,
    network.spec.clients[4].tuneWatts,
  ]).toEqual(["no", 0.9, 2.5]);
  await expect(card(page, "BOSe*")).toContainText(shown(joules));

  await page.getByLabel("Scenario").selectOption("Airport");
  await expect(part(page, "source flights")).toBeVisible();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Load YAML…").click()]);
  await chooser.setFiles(file);
  await expect(card(page, "BOSe*")).toContainText(shown(joules));
});

test("a bad file or value is refused with its cause, and changes nothing", async ({ page, controller }) => {
  const bad = readFileSync(TRADER, "utf8").replace("input: nasdaq", "input: nasdak");
  await page.locator("input[type=file]").setInputFiles(controller.write("bad.yaml", bad));
  await expect(page.getByRole("alert")).toContainText(/line 14: .*unknown input: "nasdak"/);
  await page.locator("input[type=file]").setInputFiles(inRepository("examples/paper-1.yaml"));
  await expect(page.getByRole("alert")).toContainText("QueryNetwork");
  await enter(page, "Bytes a second", "0");
  await expect(page.getByRole("alert")).toContainText("must be more than 0");
  await expect(page.getByLabel("Bytes a second")).toHaveValue("250000");
  await drag(page, "operator prices", "operator nasdaq");
  await expect(page.getByRole("alert")).toContainText("form a cycle");
  await expect(button(page, "Undo")).toBeDisabled();
});

test("dragging adds operators, clients and edges, and a double click deletes", async ({ page }) => {
  await drag(page, "operator prices");
  await button(page, "An operator").click();
  await expect(part(page, "edge prices → operator-1")).toBeAttached();
  await drag(page, "operator operator-1");
  await button(page, "A client").click();
  await expect(part(page, "edge operator-1 → client-1")).toBeAttached();
  await drag(page, "operator headlines", "client client-1");
  await expect(part(page, "edge headlines → client-1")).toBeAttached();
  await drag(page, "operator big-moves", "operator operator-1");
  await expect(part(page, "edge big-moves → operator-1")).toBeAttached();
  await expect(part(page, "edge prices → operator-1")).toHaveCount(0);

  await body(page, "operator operator-1").dblclick();
  await button(page, "Delete").click();
  await expect(part(page, "edge big-moves → client-1")).toBeAttached();
  await page.mouse.click(...(await centreOf(part(page, "edge nasdaq → prices"))));
  await button(page, "Delete…").click();
  await button(page, "Delete").click();
  await expect(part(page, "client day-trader")).toHaveCount(0);
  await button(page, "Undo").click();
  await expect(part(page, "client day-trader")).toBeVisible();
  await body(page, "client client-1").dblclick();
  await button(page, "Delete").click();
  await expect(card(page, "BOSe*")).toContainText(shown(planOf(TRADER, "bose").joules));
});

test("BOSe* can be stepped through and fast-forwarded", async ({ page }) => {
  const { trace, joules } = planOf(TRADER, "bose", "--explain");
  const stepper = page.getByRole("group", { name: "Steps of BOSe*" });
  const segments = page.getByRole("group", { name: "The broadcast", exact: true }).getByRole("button");
  await page.getByRole("radio", { name: "BOSe*, step by step" }).check();
  await expect(stepper).toContainText(`Step 0 of ${trace.length}, ${shown(planOf(TRADER, "data-min-cut").joules)}`);
  await expect(segments).toHaveCount(2);
  await button(page, "Step").click();
  await expect(stepper).toContainText(
    `Benefit ${shown(trace[0].benefitJoules)}, cost ${shown(trace[0].costJoules)}. It would not pay.`,
  );
  await expect(part(page, `operator ${trace[0].operators[0]}, on the clients, being weighed`)).toBeVisible();
  await button(page, "Next move").click();
  await expect(stepper).toContainText("It moves to the server.");
  await expect(part(page, "operator fund-profit, on the server")).toBeVisible();
  await expect(segments).toHaveCount(5);
  await button(page, "Back").click();
  await expect(part(page, "operator fund-profit, on the clients")).toBeVisible();
  await button(page, "Restart").click();
  await button(page, "Fast forward").click();
  await expect(stepper).toContainText(`Step ${trace.length} of ${trace.length}, ${shown(joules)}`);
  await expect(stepper).toContainText("No segment is worth moving back");
});

test("a network can be edited by keyboard alone, and survives a look at another page", async ({ page }) => {
  const tabTo = async (target: Locator) => {
    await expect(target).toBeAttached();
    for (
      let presses = 0;
      presses < 200 && !(await target.evaluate((each) => each === document.activeElement));
      presses++
    ) {
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
  };
  const press = async (target: Locator, key = "Enter") => {
    await tabTo(target);
    await page.keyboard.press(key);
  };
  await press(part(page, "source quotes"));
  await press(button(page, "Add client"));
  await expect(part(page, "edge quotes → client-1")).toBeAttached();
  await press(part(page, "client reporter"), "Delete");
  await page.keyboard.press("Enter");
  await expect(part(page, "client reporter")).toHaveCount(0);
  await press(page.getByRole("link", { name: "Live" }));
  await expect(card(page, "Nodes")).toBeVisible();
  await press(page.getByRole("link", { name: "Broadcast lab" }));
  await expect(part(page, "client client-1")).toBeVisible();
});
