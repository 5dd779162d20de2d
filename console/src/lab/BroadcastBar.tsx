import type { JSX } from "preact";
import { scaled } from "../format";
import type { Part, Slot } from "./documents";

interface Props {
  label: string;
  slots: Slot[];
  /** The time that the full width stands for. */
  seconds: number;
  selected?: Part | undefined;
  onSelect: (part: Part) => void;
}

/** One cycle from left to right, each segment as wide as it is long. */
export function BroadcastBar({ label, slots, seconds, selected, onSelect }: Props): JSX.Element {
  const width = (length: number) => ({ flexBasis: `${seconds > 0 ? (100 * length) / seconds : 0}%` });
  const indexSeconds = slots[0]?.startSeconds ?? 0;
  return (
    <div class="broadcast" role="group" aria-label={label}>
      {indexSeconds > 0 && (
        <span class="index" title="The index" role="img" aria-label="index" style={width(indexSeconds)} />
      )}
      {slots.map(({ stream, bytes, queries, startSeconds, endSeconds }) => (
        <button
          key={stream}
          style={width(endSeconds - startSeconds)}
          title={`${stream}: ${scaled(bytes, "B")}, for ${queries.join(", ")}`}
          aria-label={`segment ${stream}`}
          aria-pressed={selected?.kind === "slot" && selected.name === stream}
          onClick={() => onSelect({ kind: "slot", name: stream })}
        >
          {(endSeconds - startSeconds) / seconds > 0.06 && (
            <>
              <span>{stream}</span>
              <small>{queries.every((query) => query === stream) ? "a result" : `for ${queries.join(", ")}`}</small>
            </>
          )}
        </button>
      ))}
    </div>
  );
}
