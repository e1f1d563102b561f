import { Download } from "lucide-react";
import { urlOf } from "@/api";
import { Dialog, Item, LinkButton } from "@/ui";

const formats = [
  { format: "markdown", label: "Markdown", hint: "For notes and editors." },
  { format: "html", label: "HTML", hint: "One page to read or print, with pictures." },
  {
    format: "jsonl",
    label: "JSONL",
    hint: "To import again: every branch, the attachments and the instructions that the model had.",
  },
];

export function ExportDialog({ conversation: { id }, onClose }: { conversation: { id: string }; onClose: () => void }) {
  return (
    <Dialog title="Export the conversation" onClose={onClose}>
      {formats.map(({ format, label, hint }) => (
        <Item
          key={format}
          title={label}
          actions={
            <LinkButton
              small
              download
              icon={Download}
              aria-label={`Download as ${label}`}
              href={urlOf("/conversations/{id}/export", { path: { id }, query: { format } })}
            >
              Download
            </LinkButton>
          }
        >
          {hint}
        </Item>
      ))}
    </Dialog>
  );
}
