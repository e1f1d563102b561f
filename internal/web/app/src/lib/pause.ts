/** Waits this long, or until the signal aborts or the network returns. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      removeEventListener("online", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
    addEventListener("online", end);
  });
}

/** How long to wait after this many failures in a row. */
export const backoff = (failures: number): number => Math.min(5_000, 250 * 2 ** failures);
