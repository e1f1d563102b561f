import {
  Bot,
  FilePen,
  FileText,
  Folder,
  MessageCircleQuestion,
  Search,
  Share2,
  SquareTerminal,
  Workflow,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { useMemo } from "react";
import type { Message, State, ToolCall } from "@/api";
import { waitStatus, type Status } from "@/live/status";
import { StatusMark } from "@/live/StatusMark";
import { Attachments, Picture } from "./Attachments";
import { Diff, DiffSize } from "./Diff";
import { parseDiff } from "./diffLines";
import { Fold } from "./Fold";
import { Output } from "./Output";
import { answersIn, describeArguments, subjectOf } from "./tools";

const icons: [RegExp, LucideIcon][] = [
  [/^Read$/, FileText],
  [/^(Write|Edit)$/, FilePen],
  [/^(Glob|Grep)$/, Search],
  [/^Share/, Share2],
  [/^ListDir$/, Folder],
  [/^Bash$|Process/, SquareTerminal],
  [/^Delegate/, Bot],
  [/^Workflow/, Workflow],
  [/^AskUser/, MessageCircleQuestion],
];

interface Props {
  id: string;
  call: ToolCall;
  result?: Message;
  /** What it has printed while it runs. */
  output?: string;
  state: State;
}

function statusOf({ call, result, state: { conversation, waits } }: Props): Status {
  if (result) return result.isError ? "failed" : "idle";
  const own = waits.filter((wait) => wait.conversationId === conversation.id && !wait.workflowId);
  if (own.length > 0) return waitStatus(own.filter((wait) => wait.callId === call.id)) ?? "pending";
  return conversation.status === "failed" ? "stopped" : "working";
}

/** A tool call on one line, which opens to its arguments and result. Changes and live output start open. */
export function CallRow(props: Props) {
  const { id, call, result, output, state } = props;
  const [, Icon = Wrench] = icons.find(([names]) => names.test(call.name)) ?? [];
  const diff = useMemo(() => (result?.diff ? parseDiff(result.diff) : undefined), [result]);
  const answers = call.name === "AskUserQuestion" && result && !result.isError ? answersIn(result.text) : [];
  const images = result?.images ?? [];
  const shared = result?.attachments ?? [];
  const subject = subjectOf(call.arguments, state.conversation.workDir);
  const summary = (
    <>
      <Icon aria-hidden />
      <strong>{call.name === "AskUserQuestion" ? "Asked" : call.name}</strong>
      <span className="truncate">{subject}</span>
      {diff && <DiffSize lines={diff} />}
      <StatusMark status={statusOf(props)} />
    </>
  );

  function body() {
    if (diff) return <Diff lines={diff} />;
    if (shared.length > 0) return <Attachments conversationId={state.conversation.id} files={shared} />;
    if (images.length > 0) return images.map(({ url }) => <Picture key={url} url={url} name={subject || "Image"} />);
    if (answers.length > 0) {
      return answers.map(({ question, answer }, index) => (
        <p key={index}>
          {answers.length > 1 && <span className="muted">{question} </span>}
          {answer}
        </p>
      ));
    }
    const printed = result ? result.text || "No output." : output;
    const { command, ...others } = call.arguments;
    if (typeof command === "string" && Object.keys(others).length === 0) {
      return <Output label="Output" text={`$ ${command}\n${printed ?? ""}`} live={!result} />;
    }
    const saidInSummary = Object.keys(call.arguments).length === 1 && /^.{1,40}$/.test(subject) && printed;
    return (
      <>
        {!saidInSummary && (
          <Output
            label="Arguments"
            text={call.rawArguments ?? (describeArguments(call.arguments) || "No arguments.")}
          />
        )}
        {printed && <Output label="Output" text={printed} live={!result} />}
      </>
    );
  }
  const open =
    !!diff ||
    images.length + shared.length + answers.length > 0 ||
    (!result && !!output) ||
    call.id.startsWith("shell_");
  return (
    <Fold id={id} summary={summary} open={open}>
      {body()}
    </Fold>
  );
}
