import { api, ApiError, type Attachment, type Upload } from "@/api";
import { backoff, pause } from "@/lib/pause";

const partBytes = 4 << 20;
const maxFailures = 12;

/** What has been begun, so that sending again after a failure goes on from there. */
const begun = new WeakMap<File, { id: string; upload: Upload }>();

/** Uploads a file. A large one goes in parts, and outlasts a lost connection or a restart of the daemon. */
export async function upload(id: string, file: File, onProgress: (share: number) => void): Promise<Attachment> {
  if (file.size <= partBytes)
    return api.post("/conversations/{id}/attachments", { path: { id }, query: { name: file.name }, body: file });

  const earlier = begun.get(file);
  let state = earlier?.id === id ? earlier.upload : undefined;
  for (let failures = 0; !state?.attachment;) {
    try {
      state = await advance(id, file, state);
      begun.set(file, { id, upload: state });
      onProgress(state.offset / file.size);
      failures = 0;
    } catch (error) {
      const passing = error instanceof ApiError && (error.passing || error.code === "incomplete_upload");
      if (!passing) begun.delete(file);
      if (!passing || failures === maxFailures) throw error;
      await pause(backoff(failures++));
    }
  }
  return state.attachment;
}

/** A part may be sent twice, so one without an answer needs no question. */
function advance(id: string, file: File, state?: Upload): Promise<Upload> {
  if (!state)
    return api.post("/conversations/{id}/uploads", { path: { id }, body: { name: file.name, size: file.size } });
  const { offset } = state;
  return api.patch("/conversations/{id}/uploads/{upload}", {
    path: { id, upload: state.id },
    query: { offset },
    body: file.slice(offset, offset + partBytes),
  });
}
