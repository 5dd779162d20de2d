// Edits change a copy of the network in place. The engine then judges it, so none checks what the engine does.
import type { Part, Spec } from "./documents";

/** May return the part to select afterwards. */
export type Edit = (spec: Spec) => Part | undefined;

function freeName(stem: string, taken: { name: string }[]): string {
  const names = new Set(taken.map((each) => each.name));
  let number = 1;
  while (names.has(`${stem}-${number}`)) number++;
  return `${stem}-${number}`;
}

function named<Item extends { name: string }>(items: Item[], name: string): Item {
  const item = items.find((each) => each.name === name);
  if (!item) throw new Error(`${name} is no longer there`);
  return item;
}

function itemOf(spec: Spec, { kind, name }: Part): { name: string } {
  return named<{ name: string }>(
    kind === "client" ? spec.clients : kind === "source" ? spec.sources : spec.operators,
    name,
  );
}

function redirect(spec: Spec, from: string, to: string): void {
  for (const operator of spec.operators) if (operator.input === from) operator.input = to;
  for (const client of spec.clients)
    client.queries = [...new Set(client.queries.map((query) => (query === from ? to : query)))];
}

export const addSource: Edit = (spec) => {
  const name = freeName("source", [...spec.sources, ...spec.operators]);
  spec.sources.push({ name, tuplesPerSecond: 50, tupleBytes: 100 });
  return { kind: "source", name };
};

export const addOperator =
  (input: string): Edit =>
  (spec) => {
    const name = freeName("operator", [...spec.sources, ...spec.operators]);
    spec.operators.push({ name, type: "select", input, cyclesPerTuple: 10_000, selectivity: 0.5, projectivity: 1 });
    return { kind: "operator", name };
  };

export const addClient =
  (query: string): Edit =>
  (spec) => {
    const name = freeName("client", spec.clients);
    spec.clients.push({
      name,
      cyclesPerSecond: 1e9,
      processWatts: 0.8,
      tuneWatts: 1,
      wakeJoules: 0.01,
      queries: [query],
    });
    return { kind: "client", name };
  };

/** An operator has one input, so a new edge into it replaces the old. */
export const connect =
  (stream: string, to: Part): Edit =>
  (spec) => {
    if (to.kind === "source") throw new Error("a source has no input; drag to an operator or a client");
    if (to.kind === "operator") {
      named(spec.operators, to.name).input = stream;
    } else {
      const client = named(spec.clients, to.name);
      client.queries = [...new Set([...client.queries, stream])];
    }
    return to;
  };

export const setFields =
  (part: Part, fields: object): Edit =>
  (spec) => {
    Object.assign(itemOf(spec, part), fields);
    return undefined;
  };

export const setChannel =
  (key: "broadcast" | "server", fields: object): Edit =>
  (spec) => {
    Object.assign(spec[key], fields);
    return undefined;
  };

export const rename =
  (part: Part, name: string): Edit =>
  (spec) => {
    itemOf(spec, part).name = name;
    if (part.kind !== "client") redirect(spec, part.name, name);
    return { ...part, name };
  };

function removeWithAllAfter(spec: Spec, first: string): void {
  const gone = new Set([first]);
  for (const name of gone) {
    for (const operator of spec.operators) if (operator.input === name) gone.add(operator.name);
  }
  spec.sources = spec.sources.filter(({ name }) => !gone.has(name));
  spec.operators = spec.operators.filter(({ name }) => !gone.has(name));
  for (const client of spec.clients) client.queries = client.queries.filter((query) => !gone.has(query));
}

export const remove =
  (part: Part): Edit =>
  (spec) => {
    if (part.kind === "client") spec.clients = spec.clients.filter(({ name }) => name !== part.name);
    if (part.kind === "source") removeWithAllAfter(spec, part.name);
    if (part.kind === "input") removeWithAllAfter(spec, part.to);
    if (part.kind === "query") {
      const client = named(spec.clients, part.to);
      client.queries = client.queries.filter((query) => query !== part.name);
    }
    if (part.kind === "operator") {
      redirect(spec, part.name, named(spec.operators, part.name).input);
      spec.operators = spec.operators.filter(({ name }) => name !== part.name);
    }
    spec.clients = spec.clients.filter((client) => client.queries.length > 0);
    return undefined;
  };

export const CONSEQUENCES: Record<Part["kind"], string> = {
  source: "Everything that reads it goes too.",
  operator: "What reads it will read its input instead.",
  input: "An operator needs an input, so it and everything after it go too.",
  query: "A client that is left without a query goes too.",
  client: "Its operators stay.",
  slot: "",
};
