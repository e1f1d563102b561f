import { FileText } from "lucide-react";
import { urlOf, type Attachment } from "@/api";
import { bytes } from "@/lib/format";
import styles from "./Attachments.module.css";

export function Picture({ url, name }: { url: string; name: string }) {
  return (
    <a href={url} target="_blank" rel="noreferrer" className={styles.picture}>
      <img src={url} alt={name} loading="lazy" />
    </a>
  );
}

export function Attachments({ conversationId, files }: { conversationId: string; files: Attachment[] }) {
  return (
    <div className={styles.files}>
      {files.map(({ id, name, mediaType, size }) => {
        const url = urlOf("/conversations/{id}/attachments/{attachment}", {
          path: { id: conversationId, attachment: id },
        });
        if (/^image\/(png|jpeg|gif|webp)$/.test(mediaType)) return <Picture key={id} url={url} name={name} />;
        return (
          <a key={id} href={url} download={name} className={styles.file}>
            <FileText aria-hidden />
            <span className="truncate">{name}</span>
            <small>{bytes(size)}</small>
          </a>
        );
      })}
    </div>
  );
}
