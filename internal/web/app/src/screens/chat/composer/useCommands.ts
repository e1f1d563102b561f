import { Check, ChevronRight } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, download, useAction, useGet } from "@/api";
import { useListbox, type Option } from "@/ui";

/** "/etc/hosts is wrong" is a message. */
export const isCommand = (text: string): boolean => /^\/[a-z][a-z0-9:_-]*(\s|$)/.test(text);

/** Slash commands: suggestions while one is typed, and then its answer and choices. */
export function useCommands(conversationId: string | undefined, text: string, setText: (text: string) => void) {
  const [dismissedAt, setDismissedAt] = useState<string>();
  const typing = /^\/[a-z0-9:_-]*$/.test(text) && dismissedAt !== text;
  const known = useGet("/commands", { query: { conversationId } }, { enabled: typing }).data?.items ?? [];
  const action = useAction((line: string) => api.post("/commands", { body: { line, conversationId } }), {
    inline: true,
    onSuccess: (result) => {
      if (result.download) download(result.download);
      if (result.draft) setText(result.draft);
      if (result.conversationId && result.conversationId !== conversationId) navigate(`/c/${result.conversationId}`);
    },
  });
  function run(line: string) {
    setText("");
    action.mutate(line, { onError: () => setText(line) });
  }

  const suggested = typing && !action.error ? known.filter(({ name }) => `/${name}`.startsWith(text)) : [];
  const suggestions = suggested.map<Option>(({ name, usage, description }) => ({
    key: name,
    label: `/${name} ${usage}`.trim(),
    detail: description,
    // Enter runs only what is typed in full, as some commands cannot be undone.
    choose: () => (text === `/${name}` ? run(text) : setText(`/${name} `)),
  }));
  const choices = (text === "" ? (action.data?.choices ?? []) : []).map<Option>(({ label, detail, line, current }) => ({
    key: line,
    label,
    detail,
    icon: current ? Check : ChevronRight,
    choose: () => run(line),
  }));
  const list = useListbox(typing ? suggestions : choices, text + (action.variables ?? ""));
  const answer = action.data?.text;

  return {
    list,
    run,
    answer,
    error: action.error,
    showing: list.options.length > 0 || !!answer || !!action.error,
    /** The active suggestion, as Tab completes it. */
    completion: suggested[list.active] && `/${suggested[list.active]?.name ?? ""} `,
    forget: () => {
      if (!action.isPending) action.reset();
    },
    dismiss: () => {
      action.reset();
      setDismissedAt(text);
    },
  };
}
