import { BellOff } from "lucide-react";
import { api, useAction, useGet } from "@/api";
import { ago } from "@/lib/format";
import { Badge, Button, Card, Empty, Item, LinkButton, Loaded, Page, Stack } from "@/ui";
import { tones } from "./tones";

const labels = { warning: "Warning", critical: "Critical" };
const audiences = { account: "", project: " · for a project's members", administrators: " · for administrators" };

export default function Alerts() {
  const query = useGet("/alerts");
  const alerts = query.data?.items;
  const dismiss = useAction((id: string) => api.post("/alerts/{id}/dismiss", { path: { id } }), {
    refresh: ["/alerts"],
  });
  const dismissAll = useAction(() => api.post("/alerts/dismiss"), { refresh: ["/alerts"] });
  const none = (
    <Card>
      <Empty icon={BellOff} title="Nothing needs your attention" />
    </Card>
  );
  return (
    <Page
      title="Alerts"
      description="One that you dismiss shows again only if it gets worse, or comes back."
      actions={!!alerts?.length && <Button onClick={() => dismissAll.mutate()}>Dismiss all</Button>}
    >
      <Loaded query={{ ...query, data: alerts }} empty={none}>
        {(items) => (
          <Stack>
            {items.map(({ id, message, severity, link, source, scope, shownAt }) => (
              <Card key={id}>
                <Item
                  title={message}
                  badges={severity !== "info" && <Badge tone={tones[severity]}>{labels[severity]}</Badge>}
                  actions={
                    <>
                      {link && (
                        <LinkButton small href={link}>
                          Open
                        </LinkButton>
                      )}
                      <Button small onClick={() => dismiss.mutate(id)}>
                        Dismiss
                      </Button>
                    </>
                  }
                >
                  {source.replace("plugin:", "")} · {ago(shownAt)}
                  {audiences[scope]}
                </Item>
              </Card>
            ))}
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}
