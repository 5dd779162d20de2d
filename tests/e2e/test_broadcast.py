"""Query networks through `plan`, `compare`, `generate` and the REST API."""
import json
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples" / "broadcast"
TRADER = EXAMPLES / "stock-trader.yaml"


def wattshed(*arguments, given=None):
    return subprocess.run([ROOT / "build" / "wattshed", *map(str, arguments)], input=given, capture_output=True,
                          text=True, timeout=60, check=False)


def document(*arguments, given=None):
    result = wattshed(*arguments, "--work-limit", 30_000_000, "-o", "json", given=given)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("organization", ["sorted", "indexed"])
@pytest.mark.parametrize("example", sorted(EXAMPLES.iterdir()), ids=lambda path: path.stem)
def test_compare_shows_what_plan_gives_and_optimize_is_the_best(example, organization):
    results = document("compare", "-f", example, "--organization", organization)["results"]
    assert [r["strategy"] for r in results] == ["server-ops", "data-min-cut", "power-min-cut", "bose", "optimize"]
    for result in results:
        plan = document("plan", "-f", example, "--organization", organization, "--strategy", result["strategy"])
        assert result.items() <= plan.items()
        assert plan["organization"] == organization
        assert sum(client["joules"] for client in plan["clients"]) == pytest.approx(plan["joules"])
        assert sum(slot["bytes"] for slot in plan["broadcast"]) == pytest.approx(plan["broadcastBytes"])
    assert results[-1]["provenOptimal"]
    assert results[-1]["joules"] == min(result["joules"] for result in results)


def test_the_tables_show_the_broadcast_the_clients_and_the_steps():
    shown = wattshed("plan", "-f", TRADER, "--strategy", "bose", "--explain").stdout
    for words in ("The server runs", "LISTENERS", "day-trader", "POWER LABEL", "BENEFIT", "moved to the server"):
        assert words in shown


def test_a_cut_that_cannot_keep_up_is_printed_and_flagged():
    result = wattshed("compare", "-f", EXAMPLES / "flood-watch.yaml")
    rows = {line.split()[0]: line for line in result.stdout.splitlines() if line}
    assert result.returncode == 0
    assert "overruns the cycle" in rows["server-ops"] and "1 client too slow" in rows["data-min-cut"]
    assert rows["optimize"].endswith("-")
    assert '"pager" needs' in result.stderr


def test_a_generated_network_can_be_piped_into_plan():
    made = wattshed("generate", "--queries", 40, "--clients", 70, "--seed", 3, "--organization", "indexed").stdout
    plan = document("plan", "-f", "-", "--strategy", "bose", given=made)
    assert (len(plan["clients"]), plan["organization"]) == (70, "indexed")


@pytest.mark.parametrize("old, new, cause", [
    ("select, input: quotes, cyclesPerTuple: 5000", "select, input: prices, cyclesPerTuple: 5000", "form a cycle"),
    ("input: nasdaq", "input: nasdak", 'unknown input: "nasdak"'),
    ("tuplesPerSecond: 40", "tuplesPerSecond: -40", "tuplesPerSecond: must be at least 0, but is -40"),
    ("bytesPerSecond: 250000", "bytesPerSecond: 0", "bytesPerSecond: must be more than 0"),
])
def test_a_bad_network_gets_its_cause(controller, old, new, cause):
    text = TRADER.read_text().replace(old, new)
    for command in ("plan", "compare"):
        result = wattshed(command, "-f", "-", given=text)
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr and "<stdin>:" in result.stderr
    reply = controller.send("POST", "/v1/plans", text)
    assert reply.status == 400 and cause in reply.json()["detail"]


@pytest.mark.parametrize("arguments, cause", [
    (["plan", "-f", TRADER, "--strategy", "powerstorm"], "not one of server-ops"),
    (["plan", "-f", TRADER, "--pareto"], "not for a QueryNetwork"),
    (["plan", "-f", ROOT / "examples" / "paper-1.yaml", "--organization", "sorted"], "only for a QueryNetwork"),
    (["emulate", "-f", TRADER], "only for `plan`"),
    (["generate", "--queries", 0], "--queries: must be at least 1"),
])
def test_what_does_not_apply_is_refused(arguments, cause):
    result = wattshed(*arguments)
    assert result.returncode == 2 and cause in result.stderr


def test_the_api_gives_the_plan_that_the_command_gives(controller):
    reply = controller.send("POST", "/v1/plans?strategy=bose&explain=true", TRADER.read_text())
    assert reply.json() == document("plan", "-f", TRADER, "--strategy", "bose", "--explain")
    large = wattshed("generate", "--queries", 600).stdout
    assert controller.send("POST", "/v1/plans?strategy=bose&explain=true", large).status == 400
    assert controller.send("POST", "/v1/plans?strategy=bose", large).status == 200
    huge = wattshed("generate", "--queries", 2000, "--clients", 5000, "-o", "json").stdout
    assert "operators times clients" in controller.send("POST", "/v1/plans", huge).json()["detail"]
