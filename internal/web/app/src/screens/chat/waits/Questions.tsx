import { useId, useState } from "react";
import type { Answer, Question, Wait } from "@/api";
import { Button, Checkbox, Form, Input } from "@/ui";
import { useAnswer } from "./useAnswer";
import styles from "./WaitCard.module.css";

export function Questions({ wait }: { wait: Wait }) {
  const questions = wait.questions ?? [];
  const answer = useAnswer(wait);
  const [answers, setAnswers] = useState<Answer[]>(questions.map(() => ({})));
  return (
    <Form
      action={answer}
      submit="Answer"
      disabled={!answers.some(({ selected, text }) => selected?.length || text?.trim())}
      buttons={<Button onClick={() => answer.mutate({ decision: "deny" })}>Decline</Button>}
      onSubmit={() => answer.mutate({ answers })}
    >
      {questions.map((question, index) => (
        <OneQuestion
          key={index}
          question={question}
          answer={answers[index] ?? {}}
          onChange={(given) => setAnswers(answers.with(index, given))}
        />
      ))}
    </Form>
  );
}

interface Props {
  question: Question;
  answer: Answer;
  onChange: (answer: Answer) => void;
}

function OneQuestion({ question: { question, options, multiSelect }, answer, onChange }: Props) {
  const name = useId();
  const selected = answer.selected ?? [];
  function choose(label: string, on: boolean) {
    const others = multiSelect ? selected.filter((other) => other !== label) : [];
    onChange({ ...answer, selected: on ? [...others, label] : others });
  }
  const prompt = options?.length ? "Or in your own words" : "Your answer";
  return (
    <fieldset className={styles.question}>
      <legend>{question}</legend>
      {options?.map(({ label, description }) => (
        <Checkbox
          key={label}
          type={multiSelect ? "checkbox" : "radio"}
          name={name}
          label={label}
          hint={description}
          checked={selected.includes(label)}
          onChange={(event) => choose(label, event.target.checked)}
        />
      ))}
      <Input
        aria-label={prompt}
        placeholder={prompt}
        value={answer.text ?? ""}
        onChange={(event) => onChange({ selected: multiSelect ? selected : [], text: event.target.value })}
      />
    </fieldset>
  );
}
