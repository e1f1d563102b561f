import { ListChecks, PanelTop } from "lucide-react";
import type { State } from "@/api";
import { Badge } from "@/ui";
import { CardBody } from "./CardBody";
import styles from "./Cards.module.css";
import { GoalStrip } from "./Goal";
import { Strip } from "./Strip";

/** The goal and the plugins' live cards. */
export default function Cards({ state: { conversation, cards } }: { state: State }) {
  return (
    <div className={styles.cards}>
      {conversation.goal && <GoalStrip id={conversation.id} goal={conversation.goal} />}
      {cards?.map((card) => {
        const items = card.items ?? [];
        const done = items.filter(({ state }) => state === "done").length;
        return (
          <Strip
            key={`${card.plugin}/${card.key}`}
            label={card.title}
            icon={items.length > 0 ? ListChecks : PanelTop}
            title={card.title}
            aside={items.length > 0 && <Badge>{`${done} of ${items.length}`}</Badge>}
            note={items.find(({ state }) => state === "active")?.text}
          >
            <CardBody card={card} />
          </Strip>
        );
      })}
    </div>
  );
}
