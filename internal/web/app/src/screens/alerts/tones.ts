/** The colour of each severity. */
export const tones = { info: "info", warning: "warning", critical: "danger" } as const;
