import { Circle, CircleCheck, CircleDot } from "lucide-react";
import type { ShownCard } from "@/api";
import { Markdown } from "@/markdown/Markdown";
import { Facts } from "@/ui";
import styles from "./Cards.module.css";

const states = {
  pending: { Icon: Circle, label: "To do" },
  active: { Icon: CircleDot, label: "In progress" },
  done: { Icon: CircleCheck, label: "Done" },
};

export function CardBody({ card: { text, fields, items } }: { card: Pick<ShownCard, "text" | "fields" | "items"> }) {
  return (
    <>
      {text && <Markdown text={text} />}
      {fields?.map(({ label, value }, index) => (
        <Facts key={index} facts={{ [label]: value }} />
      ))}
      {items && items.length > 0 && (
        <ul className={styles.items}>
          {items.map(({ text: item, state }, index) => {
            const { Icon, label } = states[state];
            return (
              <li key={index} data-state={state}>
                <Icon role="img" aria-label={label} />
                {item}
              </li>
            );
          })}
        </ul>
      )}
    </>
  );
}
