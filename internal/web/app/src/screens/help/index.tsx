import { BookOpen } from "lucide-react";
import { useList } from "@/api";
import { useParam } from "@/lib/param";
import { useSettled } from "@/lib/settled";
import { Markdown } from "@/markdown/Markdown";
import { Card, Empty, Field, Input, Loaded, Page } from "@/ui";

export default function Help() {
  const [text, setText] = useParam("q");
  const [title] = useParam("title");
  const q = useSettled(text?.trim() ?? "");
  const found = useList("/help", { query: { q, limit: 8 } }, { enabled: !!q, keep: true });
  return (
    <Page title="Help" description="Search the manual, the API and the slash commands.">
      <Field label="Search the help">
        <Input type="search" maxLength={500} value={text ?? ""} onChange={({ target }) => setText(target.value)} />
      </Field>
      {q && (
        <Loaded query={found} empty={<Empty icon={BookOpen} title="Nothing found" />}>
          {(articles) =>
            // The one that was chosen in the palette comes first.
            [...articles]
              .sort((a, b) => Number(b.title === title) - Number(a.title === title))
              .map((article) => (
                <Card key={article.title + article.text}>
                  <h2>{article.title}</h2>
                  <Markdown text={article.text} />
                </Card>
              ))
          }
        </Loaded>
      )}
    </Page>
  );
}
