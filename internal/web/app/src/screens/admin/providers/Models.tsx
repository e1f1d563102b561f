import { useState } from "react";
import { api, useAction, useGet, type Model, type Provider } from "@/api";
import { count, money } from "@/lib/format";
import { Badge, Button, Item, Table, type Column } from "@/ui";

/** A service may list hundreds. */
const shownAtFirst = 8;

export function Models({ provider: { name, models } }: { provider: Provider }) {
  const [all, setAll] = useState(false);
  const settings = useGet("/settings").data;
  const choose = useAction(
    async (defaultModel: string) => {
      const { revision } = await api.get("/settings");
      await api.patch("/settings", { body: { revision, values: { defaultModel } } });
    },
    { refresh: ["/settings", "/models"], success: "Default model changed" },
  );
  const isDefault = ({ id }: Model) => settings?.values.defaultModel === `${name}/${id}`;
  const columns: Column<Model>[] = [
    {
      header: "Model",
      cell: ({ id, contextWindow, price }) => (
        <Item title={id}>
          {contextWindow ? `${count(contextWindow)} tokens of context · ` : ""}
          {price ? `${money(price.input)} in and ${money(price.output)} out, per million` : "Price unknown"}
        </Item>
      ),
    },
    {
      header: "Default",
      kind: "actions",
      cell: (model) =>
        isDefault(model) ? (
          <Badge tone="success">Default</Badge>
        ) : (
          <Button small variant="ghost" onClick={() => choose.mutate(`${name}/${model.id}`)}>
            Make default
          </Button>
        ),
    },
  ];
  const rows = models.filter((model, index) => all || index < shownAtFirst || isDefault(model));
  return (
    <>
      <Table label={`Models of ${name}`} columns={columns} rows={rows} rowKey={(row) => row.id} />
      {rows.length < models.length && (
        <Button small variant="ghost" onClick={() => setAll(true)}>
          Show all {models.length} models
        </Button>
      )}
    </>
  );
}
