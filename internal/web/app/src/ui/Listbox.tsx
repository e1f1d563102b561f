import type { LucideIcon } from "lucide-react";
import { useEffect, useId, useState, type KeyboardEvent } from "react";
import styles from "./Listbox.module.css";

export interface Option {
  key: string;
  label: string;
  detail?: string;
  icon?: LucideIcon;
  choose: () => void;
}

/** Lets a text field steer a list with the arrow keys and Enter. A new query starts at the top. */
export function useListbox(options: Option[], query: string) {
  const id = useId();
  const [moved, setMoved] = useState({ query, index: 0 });
  const active = moved.query === query ? Math.min(moved.index, options.length - 1) : 0;
  const point = (index: number) => setMoved({ query, index: (index + options.length) % options.length });
  const open = options.length > 0;

  /** Returns whether the key was the list's. */
  function onKeyDown(event: KeyboardEvent): boolean {
    if (!open || event.nativeEvent.isComposing) return false;
    if (event.key === "ArrowDown") point(active + 1);
    else if (event.key === "ArrowUp") point(active - 1);
    else if (event.key === "Enter") options[active]?.choose();
    else return false;
    event.preventDefault();
    return true;
  }
  const field = open ? { "aria-controls": id, "aria-activedescendant": `${id}-${active}` } : {};
  return { id, options, active, point, onKeyDown, field };
}

export function Listbox({ label, state }: { label: string; state: ReturnType<typeof useListbox> }) {
  const { id, options, active, point } = state;
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);
  if (options.length === 0) return null;
  return (
    <div id={id} role="listbox" aria-label={label} tabIndex={0} className={styles.listbox}>
      {options.map(({ key, label, detail, icon: Icon, choose }, index) => (
        <button
          key={key}
          id={`${id}-${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onPointerMove={() => point(index)}
          onMouseDown={(event) => event.preventDefault()} // the field keeps the focus
          onClick={choose}
        >
          {Icon && <Icon aria-hidden />}
          <span className={styles.label}>{label}</span>
          {detail && <span className={styles.detail}>{detail}</span>}
        </button>
      ))}
    </div>
  );
}
