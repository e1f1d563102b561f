import { useState } from "react";
import type { Wait } from "@/api";
import { Markdown } from "@/markdown/Markdown";
import { Button, ErrorNotice, Field, Form, Input, Row, Textarea } from "@/ui";
import { useAnswer } from "./useAnswer";

export function Plan({ wait }: { wait: Wait }) {
  const answer = useAnswer(wait);
  const [step, setStep] = useState<"edit" | "reject">();
  const [plan, setPlan] = useState(wait.plan ?? "");
  const [reason, setReason] = useState("");
  const back = <Button onClick={() => setStep(undefined)}>Back</Button>;
  if (step === "edit") {
    return (
      <Form
        action={answer}
        submit="Approve my version"
        disabled={plan.trim() === ""}
        buttons={back}
        onSubmit={() => answer.mutate({ decision: "approve", plan })}
      >
        <Field label="The plan, in Markdown">
          <Textarea autoFocus rows={14} value={plan} onChange={(event) => setPlan(event.target.value)} />
        </Field>
      </Form>
    );
  }
  return (
    <>
      <Markdown text={wait.plan ?? ""} />
      {step === "reject" ? (
        <Form
          danger
          action={answer}
          submit="Reject"
          buttons={back}
          onSubmit={() => answer.mutate({ decision: "deny", reason })}
        >
          <Field label="What should change?" hint="The model reads this, and goes on planning.">
            <Input autoFocus value={reason} onChange={(event) => setReason(event.target.value)} />
          </Field>
        </Form>
      ) : (
        <>
          <ErrorNotice error={answer.error} />
          <Row>
            <Button variant="primary" busy={answer.isPending} onClick={() => answer.mutate({ decision: "approve" })}>
              Approve
            </Button>
            <Button onClick={() => setStep("edit")}>Edit…</Button>
            <Button onClick={() => setStep("reject")}>Reject…</Button>
          </Row>
        </>
      )}
    </>
  );
}
