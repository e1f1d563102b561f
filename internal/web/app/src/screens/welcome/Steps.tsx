import styles from "./Steps.module.css";

const steps = ["Password", "Model", "Project", "First message"] as const;

export function Steps({ current }: { current: (typeof steps)[number] }) {
  return (
    <ol aria-label="Set-up" className={styles.steps}>
      {steps.map((step) => (
        <li key={step} aria-current={step === current ? "step" : undefined}>
          {step}
        </li>
      ))}
    </ol>
  );
}
