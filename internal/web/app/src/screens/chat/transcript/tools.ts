import type { ToolCall } from "@/api/schema";

type Arguments = ToolCall["arguments"];

const telling = [
  "command",
  "file_path",
  "pattern",
  "path",
  "name",
  "title",
  "task",
  "message",
  "query",
  "body",
  "url",
  "id",
  "workflowId",
];

/** A path inside the directory, without the directory. */
export const relativeTo = (workDir: string, path: string): string =>
  path.startsWith(`${workDir}/`) ? path.slice(workDir.length + 1) : path;

/** The one argument that says most about a call. */
export function subjectOf(args: Arguments, workDir: string): string {
  const question = (args.questions as ({ question?: unknown } | null)[] | undefined)?.[0]?.question;
  const subject = [...telling.map((name) => args[name]), question].find((value) => typeof value === "string" && value);
  return typeof subject === "string" ? relativeTo(workDir, subject).slice(0, 300) : "";
}

/** Arguments as people read them: text is not quoted or escaped. */
export function describeArguments(args: Arguments): string {
  return Object.entries(args)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`)
    .join("\n");
}

/** Drops a terminal's colour and cursor codes. */
// eslint-disable-next-line no-control-regex -- they begin with ESC
export const withoutEscapes = (text: string): string => text.replace(/\x1b\[[0-9;?]*[A-Za-z]/g, "");

/** Spells out characters that would hide or reorder what a person is asked to approve. */
export const unmasked = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16) ?? ""}}`);

/** The result of AskUserQuestion, which has a line of JSON for each answer. */
export function answersIn(result: string): { question: string; answer: string }[] {
  try {
    return result
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => {
        const {
          question,
          selected = [],
          text,
        } = JSON.parse(line) as { question: string; selected?: string[]; text?: string };
        return { question, answer: [...selected, text].filter(Boolean).join(", ") || "Skipped" };
      });
  } catch {
    return [];
  }
}
