import type { Spec } from "@/settings/specs";
import type { Choice } from "@/ui";

/** The settings of memory, and of the model that looks after it. */
export const memorySpecs = (models: Choice[]): Spec[] => [
  {
    name: "choreModel",
    type: "one",
    label: "Model for chores",
    hint: "A cheap one, for titles, the curator, recategorizing and digests.",
    fallback: "Each conversation's own",
    choices: models,
  },
  {
    name: "embeddingModel",
    type: "text",
    label: "Embedding model",
    hint: "Such as openai/text-embedding-3-small, to recall by meaning. It needs pgvector.",
    fallback: "None: by keyword",
  },
  {
    name: "curator",
    type: "boolean",
    label: "Curator",
    hint: "A model looks at each exchange for something to remember.",
  },
  { name: "digest", type: "boolean", label: "Digest", hint: "Home has a model's recap of yesterday." },
  {
    name: "dream",
    type: "boolean",
    label: "Dream",
    hint: "An idle conversation is forked once to consolidate memories. Its model reads all of it again.",
  },
  { name: "dreamIdleMinutes", type: "number", label: "Idle minutes before a dream", fallback: "Default" },
];
