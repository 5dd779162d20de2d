// The network under study, with all that the engine says of it. A change counts only once the engine has accepted it.
import { useCallback, useRef, useState } from "preact/hooks";
import { call, messageOf } from "../api";
import type { Explained, Network, Part, QueryPlan, StreamFigures } from "./documents";
import type { Edit } from "./edits";

export const STRATEGY_NAMES = new Map([
  ["server-ops", "ServerOps"],
  ["data-min-cut", "DataMinCut"],
  ["power-min-cut", "PowerMinCut"],
  ["bose", "BOSe*"],
  ["optimize", "Optimize"],
]);

export const nameOf = (plan: QueryPlan): string => STRATEGY_NAMES.get(plan.strategy) ?? plan.strategy;

export interface Study {
  network: Network;
  streams: Map<string, StreamFigures>;
  /** In the order of STRATEGY_NAMES. */
  plans: QueryPlan[];
  bose: Explained;
}

/** A manifest in any form that the engine reads. */
export type Manifest = string | Blob | Network;

async function studyOf(body: Manifest): Promise<Study> {
  const bose = await call<Explained>("POST", "v1/plans", { query: { strategy: "bose", explain: "true" }, body });
  const plans: QueryPlan[] = [];
  for (const strategy of STRATEGY_NAMES.keys()) {
    plans.push(strategy === "bose" ? bose : await call<QueryPlan>("POST", "v1/plans", { query: { strategy }, body }));
  }
  return { network: bose.network, streams: new Map(bose.streams.map((each) => [each.name, each])), plans, bose };
}

export interface Desk {
  study: Study | undefined;
  error: string | undefined;
  /** Rises with each refusal, so that fields can go back to their values. */
  refusals: number;
  busy: boolean;
  open: (manifest: () => Manifest | Promise<Manifest>) => void;
  edit: (edit: Edit) => void;
  undo: (() => void) | undefined;
}

const MOST_UNDOS = 50;

export function useDesk(select: (part: Part | undefined) => void): Desk {
  const [{ past, error, refusals }, setState] = useState({
    past: [] as Study[],
    error: undefined as string | undefined,
    refusals: 0,
  });
  const [waiting, setWaiting] = useState(0);
  // Changes queue up, each on the result of the last, so that quick edits do not undo each other.
  const queue = useRef(Promise.resolve<Study[]>([]));
  const enqueue = useCallback((advance: (past: Study[]) => Study[] | Promise<Study[]>) => {
    setWaiting((count) => count + 1);
    queue.current = queue.current.then(async (before) => {
      try {
        const after = (await advance(before)).slice(-MOST_UNDOS);
        setState((state) => ({ ...state, past: after, error: undefined }));
        return after;
      } catch (failure) {
        setState((state) => ({ ...state, error: messageOf(failure), refusals: state.refusals + 1 }));
        return before;
      } finally {
        setWaiting((count) => count - 1);
      }
    });
  }, []);

  const open = useCallback<Desk["open"]>(
    (manifest) =>
      enqueue(async (before) => {
        const study = await studyOf(await manifest());
        select(undefined);
        return [...before, study];
      }),
    [enqueue, select],
  );
  const edit = (change: Edit) =>
    enqueue(async (before) => {
      const network = structuredClone(before.at(-1)?.network);
      if (!network) return before;
      const part = change(network.spec);
      const study = await studyOf(network).catch((failure: unknown) => {
        // The line is one of text that the user never saw.
        throw new Error(messageOf(failure).replace(/^line \d+: /, ""));
      });
      if (part) select(part);
      return [...before, study];
    });
  const undo =
    past.length > 1 ? () => enqueue((before) => (before.length > 1 ? before.slice(0, -1) : before)) : undefined;
  return { study: past.at(-1), error, refusals, busy: waiting > 0, open, edit, undo };
}
