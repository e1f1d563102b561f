import { useGet, useMe } from "@/api";
import { LinkButton, Notice } from "@/ui";

/** Says what is missing, if no model can be used. */
export function NoModel() {
  const { admin } = useMe();
  if (useGet("/models").data?.items.length !== 0) return null;
  const action = admin && (
    <LinkButton small href="/welcome">
      Connect one
    </LinkButton>
  );
  return (
    <Notice tone="warning" action={action}>
      {admin ? "Elowen needs a model before it can work." : "No model is available to you yet. Ask an administrator."}
    </Notice>
  );
}
