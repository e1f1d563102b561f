import { Laptop } from "lucide-react";
import { Link } from "wouter";
import { api, useAction, useList, type Computer, type ComputerDay } from "@/api";
import { ago, date, money } from "@/lib/format";
import { useNow } from "@/lib/now";
import { whole } from "@/screens/usage/figures";
import { dayName } from "@/screens/usage/range";
import {
  Badge,
  Card,
  Confirm,
  Dialog,
  Empty,
  Facts,
  Item,
  Loaded,
  Opener,
  Section,
  Snippet,
  Table,
  type Column,
} from "@/ui";

export function Computers() {
  const none = (
    <Card>
      <Empty icon={Laptop} title="No computer is paired">
        Pair one, and it appears here and among your projects.
      </Empty>
    </Card>
  );
  return (
    <>
      <Section
        title="Your computers"
        description="The agent stays on the server, and its tools run on your own machine."
      >
        <Loaded query={useList("/computers")} empty={none}>
          {(computers) =>
            computers
              .toSorted((a, b) => Number(a.revoked) - Number(b.revoked))
              .map((computer) => <Paired key={computer.id} computer={computer} />)
          }
        </Loaded>
      </Section>
      <Section title="Pair a computer" description="Run these on it, in a terminal.">
        <Card>
          <Item title="1. Log in">
            It prints a link to open, and a code that you can also <Link href="/device">type in here</Link>.
          </Item>
          <Snippet label="Login command" text={`elowen login ${location.origin}`} />
          <Item title="2. Connect, from the directory to work in">
            Add <code>--dir</code> to offer other directories, or <code>--install</code> to stay connected as a service.
          </Item>
          <Snippet label="Connect command" text="elowen connect" />
        </Card>
      </Section>
    </>
  );
}

function Paired({ computer }: { computer: Computer }) {
  const { id, name, online, revoked, system, version, dirs, lastSeenAt, createdAt } = computer;
  const now = useNow(60_000);
  const revoke = useAction(() => api.delete("/computers/{id}", { path: { id } }), {
    inline: true,
    refresh: ["/computers", "/projects"],
    success: "Computer revoked",
  });
  const actions = (
    <>
      <Opener small label="Activity">
        {(close) => <Activity computer={computer} onClose={close} />}
      </Opener>
      {!revoked && (
        <Confirm label="Revoke" title={`Revoke ${name}?`} action={revoke}>
          Its connection is cut at once, and its files stay as they are. A command line that is logged in there can pair
          it again, so if the computer is lost, revoke that under Tokens too.
        </Confirm>
      )}
    </>
  );
  const state = revoked ? (
    <Badge tone="danger">Revoked</Badge>
  ) : online ? (
    <Badge tone="success">Online</Badge>
  ) : (
    <Badge>Offline</Badge>
  );
  return (
    <article aria-label={name}>
      <Card>
        <Item title={name} badges={state} actions={actions} />
        <Facts
          facts={{
            Directories: dirs.map((dir) => (
              <div key={dir}>
                <code>{dir}</code>
              </div>
            )),
            System: system ? `${system}, Elowen ${version}` : undefined,
            "Last seen": online ? "Now" : lastSeenAt ? ago(lastSeenAt, now) : "Never",
            Paired: date(createdAt),
          }}
        />
      </Card>
    </article>
  );
}

const columns: Column<ComputerDay>[] = [
  { header: "Day", cell: ({ day }) => dayName(day, "numeric") },
  { header: "Commands", kind: "number", cell: ({ commands }) => whole(commands) },
  { header: "Edits", kind: "number", cell: ({ edits }) => whole(edits) },
  { header: "Requests", kind: "number", minor: true, cell: ({ requests }) => whole(requests) },
  // A day does not say whether its requests were free or had no price.
  {
    header: "Known cost",
    kind: "number",
    cell: ({ requests, cost }) => money(requests > 0 && cost === 0 ? null : cost),
  },
];

function Activity({ computer: { id, name }, onClose }: { computer: Computer; onClose: () => void }) {
  return (
    <Dialog large title={`Activity on ${name}`} description="Days are in UTC." onClose={onClose}>
      <Loaded
        query={useList("/computers/{id}/usage", { path: { id } })}
        empty={<Empty icon={Laptop} title="Nothing has run here yet" />}
      >
        {(rows) => <Table label="Activity" columns={columns} rows={rows} rowKey={(row) => row.day} />}
      </Loaded>
    </Dialog>
  );
}
