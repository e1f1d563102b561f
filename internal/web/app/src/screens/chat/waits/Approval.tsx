import { useState, type MouseEvent } from "react";
import type { Wait, WaitAnswer } from "@/api";
import { sentence } from "@/lib/format";
import { Button, ErrorNotice, Field, Form, Input, Row, Words } from "@/ui";
import { Diff } from "../transcript/Diff";
import { parseDiff, proposedDiff } from "../transcript/diffLines";
import { Output } from "../transcript/Output";
import { describeArguments, unmasked } from "../transcript/tools";
import { useAnswer } from "./useAnswer";
import styles from "./WaitCard.module.css";

function Subject({ wait: { diff, command, tool, arguments: args = {} } }: { wait: Wait }) {
  const changes = diff ? parseDiff(diff) : tool === "Edit" || tool === "Write" ? proposedDiff(args) : [];
  if (changes.length > 0) return <Diff lines={changes} />;
  const text = command && Object.keys(args).length <= 1 ? command : describeArguments(args);
  return text && <Output label="What would run" text={unmasked(text)} />;
}

/** Whether the reason says more than the card does. */
const reasonTells = ({ reason, tool, command = "" }: Wait) =>
  !!reason && reason !== `${tool} needs approval` && reason !== `\`${command}\` needs approval`;

export function Approval({ wait }: { wait: Wait }) {
  const answer = useAnswer(wait);
  const [reason, setReason] = useState<string>();
  const rules = (wait.always ?? []).map((rule) => rule.command ?? rule.tool);
  const decide = (decision: WaitAnswer["decision"]) => ({
    busy: answer.isPending && answer.variables.decision === decision,
    // The second half of a double click may land on the next approval.
    onClick: ({ detail: clicks }: MouseEvent) => {
      if (!answer.isPending && clicks < 2) answer.mutate({ decision });
    },
  });
  return (
    <>
      <Subject wait={wait} />
      {reason === undefined ? (
        <>
          <p className={styles.note}>
            {reasonTells(wait) && <Words text={`${unmasked(sentence(wait.reason ?? ""))} `} />}
            {rules.length > 0 && (
              <>
                “Always allow” covers <code>{unmasked(rules.join(", "))}</code> in this project.
              </>
            )}
          </p>
          <ErrorNotice error={answer.error} />
          <Row>
            <Button variant="primary" {...decide("once")}>
              Allow
            </Button>
            {rules.length > 0 && <Button {...decide("always")}>Always allow</Button>}
            <Button onClick={() => setReason("")}>Deny…</Button>
          </Row>
        </>
      ) : (
        <Form
          danger
          action={answer}
          submit="Deny"
          buttons={<Button onClick={() => setReason(undefined)}>Back</Button>}
          onSubmit={() => answer.mutate({ decision: "deny", reason })}
        >
          <Field label="What should it do instead?" hint="Optional. The model reads this.">
            <Input autoFocus value={reason} onChange={(event) => setReason(event.target.value)} />
          </Field>
        </Form>
      )}
    </>
  );
}
