// Builds a script's globals from the three things that its host gives it.
(print, call, sleep) => {
  const shown = (value) => (typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value));
  const log = (...values) => print(values.map(shown).join(" ") + "\n");
  const tool = (name) => async (args = {}) => call(name, JSON.stringify(args));
  Object.assign(globalThis, {
    console: { log, info: log, warn: log, error: log },
    // Without a "then", awaiting the object itself calls nothing.
    tools: new Proxy({}, { get: (_, name) => (typeof name === "string" && name !== "then" ? tool(name) : undefined) }),
    sleep,
    setTimeout: (callback, ms = 0) => void sleep(ms).then(() => callback()),
  });
  return log;
};
