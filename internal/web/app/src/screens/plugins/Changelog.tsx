import { useEffect, useState } from "react";
import { useAction } from "@/api";
import { Badge, Card, Item, Loaded, Page, Section, Stack } from "@/ui";
import { pluginApi, usePluginGet } from "./api";

interface Release {
  version: string;
  unread: boolean;
  features: { title: string; text: string }[];
}

export default function Changelog() {
  return (
    <Page title="What's new" description="What each release offers you.">
      <Loaded query={usePluginGet<{ items: Release[] }>("/plugins/changelog/releases")}>
        {({ items }) => items.map((release) => <Notes key={release.version} release={release} />)}
      </Loaded>
    </Page>
  );
}

function Notes({ release: { version, unread, features } }: { release: Release }) {
  const [wasUnread] = useState(unread);
  const { mutate: markRead } = useAction(() => pluginApi.post("/plugins/changelog/read"), { refresh: ["/plugins"] });
  useEffect(() => {
    if (unread) markRead();
  }, [unread, markRead]);
  return (
    <Section title={`Elowen ${version}`} actions={wasUnread && <Badge tone="info">New</Badge>}>
      <Card>
        <Stack>
          {features.map(({ title, text }) => (
            <Item key={title} title={title}>
              {text}
            </Item>
          ))}
        </Stack>
      </Card>
    </Section>
  );
}
