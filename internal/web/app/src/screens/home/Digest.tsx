import { useEffect } from "react";
import { api, refresh, useGet } from "@/api";
import { sentence } from "@/lib/format";
import { Markdown } from "@/markdown/Markdown";
import { Card, Loading, Section } from "@/ui";

/** The recap of yesterday. Opening Home is what has it made. */
export function Digest() {
  const digest = useGet("/digest").data;
  const making = digest?.status === "available" || digest?.status === "pending";
  useGet("/digest", {}, { enabled: making, every: 1000 });
  useEffect(() => {
    if (!making) return;
    const ask = () => api.post("/digest").then(() => refresh("/digest"));
    ask().catch(() => "the next visit asks again");
  }, [making]);
  if (!digest || digest.status === "none") return null;
  return (
    <Section title="Yesterday">
      <Card>
        {making && <Loading />}
        {digest.text && <Markdown text={digest.text} />}
        {digest.problem && <p className="muted">There is no recap. {sentence(digest.problem)}</p>}
      </Card>
    </Section>
  );
}
