import { Plus, Tags } from "lucide-react";
import { Link } from "wouter";
import { api, useAction, useGet, useList, type Category } from "@/api";
import { useFields } from "@/lib/fields";
import { plural } from "@/lib/format";
import {
  Badge,
  Card,
  Checkbox,
  Confirm,
  Empty,
  Field,
  FormDialog,
  Input,
  Item,
  Loaded,
  Opener,
  Row,
  Section,
  Select,
  Table,
  type Column,
} from "@/ui";
import styles from "./Memory.module.css";
import { icons, refresh } from "./vocabulary";

export function Categories() {
  const projects = useGet("/projects").data?.items;
  const columns: Column<Category>[] = [
    { header: "Category", cell: (category) => <Name category={category} /> },
    {
      header: "Recalled in",
      minor: true,
      cell: ({ projectId }) =>
        projectId ? (projects?.find(({ id }) => id === projectId)?.name ?? "Another project") : "Every project",
    },
    {
      header: "Holds",
      minor: true,
      cell: ({ id, memories }) => <Link href={`/memory?category=${id}`}>{plural(memories, "item")}</Link>,
    },
    { header: "Actions", kind: "actions", cell: (category) => <Actions category={category} /> },
  ];
  const add = (
    <Opener variant="primary" icon={Plus} label="New category">
      {(close) => <CategoryDialog onClose={close} />}
    </Opener>
  );
  const none = (
    <Card>
      <Empty icon={Tags} title="No categories" />
    </Card>
  );
  return (
    <Section title="Categories" description="Group your memories, or share some with a project." actions={add}>
      <Loaded query={useList("/memory/categories")} empty={none}>
        {(rows) => <Table label="Categories" columns={columns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
    </Section>
  );
}

function Name({ category: { name, icon, shared, description } }: { category: Category }) {
  const Icon = icons[icon];
  const title = (
    <span className={styles.named}>
      <Icon aria-hidden /> {name}
    </span>
  );
  return (
    <Item title={title} badges={shared && <Badge tone="info">Shared</Badge>}>
      {description}
    </Item>
  );
}

function Actions({ category }: { category: Category }) {
  const path = { id: category.id };
  const remove = useAction(() => api.delete("/memory/categories/{id}", { path }), { inline: true, refresh });
  return (
    <Row>
      <Opener small label="Edit">
        {(close) => <CategoryDialog category={category} onClose={close} />}
      </Opener>
      <Confirm label="Delete" title={`Delete ${category.name}?`} action={remove}>
        {category.shared
          ? "It must be empty. Memories that were deleted from it are purged."
          : "Its memories stay, without a category."}
      </Confirm>
    </Row>
  );
}

function CategoryDialog({ category, onClose }: { category?: Category; onClose: () => void }) {
  const { values, bind, set } = useFields({
    name: category?.name ?? "",
    icon: category?.icon ?? "folder",
    description: category?.description ?? "",
    projectId: "",
    shared: false,
  });
  const projects = useGet("/projects").data?.items;
  const { projectId, shared, ...body } = values;
  const save = useAction(
    () =>
      category
        ? api.patch("/memory/categories/{id}", { path: { id: category.id }, body })
        : api.post("/memory/categories", { body: { ...body, projectId, shared: shared && !!projectId } }),
    { inline: true, refresh, onSuccess: onClose },
  );
  const title = category ? "Edit category" : "New category";
  return (
    <FormDialog title={title} action={save} submit="Save" onSubmit={save.mutate} onClose={onClose}>
      <Field label="Name">
        <Input required maxLength={60} {...bind("name")} />
      </Field>
      <Field label="Description" hint="Tells a model what belongs in it.">
        <Input maxLength={300} {...bind("description")} />
      </Field>
      <Field label="Icon">
        <Select {...bind("icon")}>
          {Object.keys(icons).map((icon) => (
            <option key={icon}>{icon}</option>
          ))}
        </Select>
      </Field>
      {!category && (
        <Field label="Recalled in">
          <Select {...bind("projectId")}>
            <option value="">Every project</option>
            {projects?.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {projectId && (
        <Checkbox
          label="Share with the project"
          hint="Its members can read and change these memories, which go when the project does."
          checked={shared}
          onChange={({ target }) => set({ shared: target.checked })}
        />
      )}
    </FormDialog>
  );
}
