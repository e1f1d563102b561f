import { useState } from "react";
import type { Wait } from "@/api";
import { Button, ErrorNotice, Field, Form, Input, Row } from "@/ui";
import { CardBody } from "../cards/CardBody";
import { useAnswer } from "./useAnswer";

/** A plugin's card that waits for one of its actions, or for text. */
export function View({ wait }: { wait: Wait }) {
  const answer = useAnswer(wait);
  const [text, setText] = useState("");
  if (!wait.view) return null;
  const { actions, input } = wait.view;
  const buttons = (
    <>
      {actions?.map(({ label, value }, index) => (
        <Button key={index} disabled={answer.isPending} onClick={() => answer.mutate({ value })}>
          {label}
        </Button>
      ))}
      <Button variant="ghost" disabled={answer.isPending} onClick={() => answer.mutate({ decision: "deny" })}>
        Decline
      </Button>
    </>
  );
  return (
    <>
      <CardBody card={wait.view} />
      {input ? (
        <Form
          action={answer}
          submit="Answer"
          disabled={text === ""}
          buttons={buttons}
          onSubmit={() => answer.mutate({ value: text })}
        >
          <Field label={input}>
            <Input value={text} onChange={(event) => setText(event.target.value)} />
          </Field>
        </Form>
      ) : (
        <>
          <ErrorNotice error={answer.error} />
          <Row>{buttons}</Row>
        </>
      )}
    </>
  );
}
