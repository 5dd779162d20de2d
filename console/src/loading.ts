import { useEffect, useState } from "preact/hooks";
import { messageOf } from "./api";

export interface Loaded<Value> {
  /** The last that was loaded, also while a newer one is pending or has failed. */
  value?: Value;
  error?: string;
  pending: boolean;
}

/** Loads whenever `load` changes, and with `everyMs` again that long after each time, while the page is visible. */
export function useLoaded<Value>(load: (signal: AbortSignal) => Promise<Value>, everyMs?: number): Loaded<Value> {
  const [state, setState] = useState<Loaded<Value>>({ pending: true });
  useEffect(() => {
    const control = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const later = () => {
      if (everyMs !== undefined) timer = setTimeout(() => (document.hidden ? later() : void run()), everyMs);
    };
    const run = async () => {
      const outcome = await load(control.signal).then(
        (value) => ({ value }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      if (control.signal.aborted) return;
      setState(({ value }) => ({ value, ...outcome, pending: false }));
      later();
    };
    setState(({ value }) => ({ value, pending: true }));
    void run();
    return () => {
      control.abort();
      clearTimeout(timer);
    };
  }, [load, everyMs]);
  return state;
}
