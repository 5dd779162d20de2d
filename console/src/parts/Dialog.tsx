import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  title: string;
  /** Each closes the dialog. */
  actions: [string, () => void][];
  onClose: () => void;
  children?: ComponentChildren;
}

export function Dialog({ title, actions, onClose, children }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const choose = (act?: () => void) => () => {
    dialog.current?.close();
    onClose();
    act?.();
  };
  return (
    <dialog ref={dialog} aria-label={title} onCancel={onClose}>
      <h2>{title}</h2>
      {children}
      <div class="row">
        {actions.map(([label, act]) => (
          <button key={label} class="primary" onClick={choose(act)}>
            {label}
          </button>
        ))}
        <button onClick={choose()}>Cancel</button>
      </div>
    </dialog>
  );
}
