import { ClipboardList, MessageCircleQuestion, MonitorOff, PanelTop, ShieldQuestion } from "lucide-react";
import { useId } from "react";
import { Link } from "wouter";
import { useGet, type Conversation, type Wait } from "@/api";
import { sentence } from "@/lib/format";
import { titleOf } from "@/live/status";
import { relativeTo, unmasked } from "../transcript/tools";
import { Approval } from "./Approval";
import { Plan } from "./Plan";
import { Questions } from "./Questions";
import { View } from "./View";
import styles from "./WaitCard.module.css";

function Offline({ wait }: { wait: Wait }) {
  return (
    <p>
      {sentence(wait.reason ?? "it is offline")} The work goes on by itself once <code>elowen connect</code> runs there.
    </p>
  );
}

const kinds = {
  approval: { Icon: ShieldQuestion, Body: Approval },
  question: { Icon: MessageCircleQuestion, Body: Questions },
  plan: { Icon: ClipboardList, Body: Plan },
  view: { Icon: PanelTop, Body: View },
  computer: { Icon: MonitorOff, Body: Offline },
};

function headingOf(wait: Wait, workDir: string): string {
  if (wait.kind === "computer") return "Waiting for a computer";
  if (wait.kind === "question") return (wait.questions?.length ?? 0) > 1 ? "Questions for you" : "A question for you";
  if (wait.kind === "plan") return "Carry out this plan?";
  if (wait.view) return wait.view.title;
  if (wait.nodeId) return `Start the step “${wait.nodeId}”?`;
  if (wait.command) return "Run this command?";
  return wait.path ? `${wait.tool} ${unmasked(relativeTo(workDir, wait.path))}?` : `Use ${wait.tool}?`;
}

/** What waits for a person. It names the conversation that asks, unless that is the one on screen. */
export function WaitCard({ wait, conversation }: { wait: Wait; conversation?: Conversation }) {
  const id = useId();
  const elsewhere = wait.conversationId !== conversation?.id;
  const asker = useGet("/conversations/{id}", { path: { id: wait.conversationId } }, { enabled: elsewhere }).data;
  const { Icon, Body } = kinds[wait.kind];
  return (
    <section aria-labelledby={id} className={styles.card}>
      <header>
        <Icon aria-hidden />
        <h2 id={id}>{headingOf(wait, (elsewhere ? asker : conversation)?.workDir ?? "\0")}</h2>
        {elsewhere && asker && (
          <Link href={`/c/${asker.id}`} className="truncate">
            {asker.parentId && "Sub-agent: "}
            {titleOf(asker)}
          </Link>
        )}
      </header>
      <Body wait={wait} />
    </section>
  );
}
