import { useEffect, useEffectEvent, useState } from "react";
import { createStore, useStore } from "@/lib/store";
import { toast } from "@/ui";

const maxFiles = 20;
const maxBytes = 100 << 20;

const held = createStore<Record<string, File[]>>({});

/** The files of a draft, which are uploaded when it is sent. It takes those that are dropped anywhere on the page. */
export function useFiles(draft: string) {
  const files = useStore(held)[draft] ?? [];
  const [dragging, setDragging] = useState(false);
  const change = (how: (files: File[]) => File[]) => held.set({ ...held.get(), [draft]: how(held.get()[draft] ?? []) });

  function add(list: FileList | null) {
    for (const file of list ?? []) {
      if (file.size > maxBytes) toast.error(`“${file.name}” is over the limit of 100 MiB`);
      else if (held.get()[draft]?.length === maxFiles) toast.error(`a message can have ${maxFiles} files`);
      else change((files) => [...files, file]);
    }
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") add(event.dataTransfer.files);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  const remove = (...gone: File[]) => change((files) => files.filter((file) => !gone.includes(file)));
  return { files, dragging, add, remove };
}
