import { Globe, Hand, Undo2 } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import { Button, Empty, ErrorNotice, Field, Input, Loading, Notice, Page } from "@/ui";
import styles from "./Browser.module.css";
import { useLiveBrowser, type Gesture } from "./useLiveBrowser";

const standings = {
  agent: "You are watching. Take over to log in, or to use a page yourself.",
  you: "You have control, and the agent cannot use the browser. In the page, Escape frees the keyboard.",
  elsewhere: "You have control in another window.",
};

export default function Browser() {
  const { view, picture, problem, lost, send, reconnect } = useLiveBrowser();
  const driving = view?.driver === "you";
  const action = view && (
    <Button
      variant={driving ? "secondary" : "primary"}
      icon={driving ? Undo2 : Hand}
      onClick={() => send({ type: driving ? "release" : "take" })}
    >
      {driving ? "Hand back" : "Take over"}
    </Button>
  );
  return (
    <Page title="Browser" description="What your agent sees, with the logins that you make here." actions={action}>
      <ErrorNotice error={lost} retry={reconnect} />
      {!view && !lost && <Loading />}
      {view && (
        <>
          <Notice tone={driving ? "warning" : "neutral"}>{standings[view.driver]}</Notice>
          {problem && <Notice tone="danger">{problem}</Notice>}
          {(view.running || driving) && <Address key={view.url} url={view.url} send={driving ? send : undefined} />}
          {!view.running && (
            <Empty icon={Globe} title="The browser is not running">
              It starts when a page is opened, by the agent or by you.
            </Empty>
          )}
          {view.running && picture && <Screen picture={picture} send={driving ? send : undefined} />}
        </>
      )}
    </Page>
  );
}

/** Without `send`, a part only shows. */
interface Controlled {
  send: ((gesture: Gesture) => void) | undefined;
}

function Address({ url, send }: Controlled & { url: string }) {
  const [text, setText] = useState(url);
  const open = (event: KeyboardEvent) => {
    if (event.key === "Enter") send?.({ type: "open", url: text.includes("://") ? text : `https://${text.trim()}` });
  };
  return (
    <Field label="Address">
      <Input
        inputMode="url"
        enterKeyHint="go"
        readOnly={!send}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={open}
      />
    </Field>
  );
}

/** The codes by which Chromium knows the keys that type nothing. */
const keyCodes: Partial<Record<string, number>> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};

function keystroke({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): Gesture | undefined {
  const command = ctrlKey || metaKey;
  const keyCode = command && key === "a" ? 65 : keyCodes[key];
  const modifiers = (command ? 2 : 0) + (shiftKey ? 8 : 0);
  return keyCode ? { type: "key", key, keyCode, modifiers, text: key === "Enter" ? "\r" : "" } : undefined;
}

/** A clear text field lies over the picture, so pasting, composing and a phone's keyboard all work. */
function Screen({ picture, send }: Controlled & { picture: string }) {
  const image = useRef<HTMLImageElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);

  useEffect(() => {
    const element = field.current;
    const scroll = (event: WheelEvent) => {
      event.preventDefault(); // which React's own listener cannot do
      send?.({ type: "wheel", ...pointOf(event, image.current), deltaX: event.deltaX, deltaY: event.deltaY });
    };
    element?.addEventListener("wheel", scroll, { passive: false });
    return () => element?.removeEventListener("wheel", scroll);
  }, [send]);

  const press = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") event.currentTarget.blur();
    const gesture = keystroke(event);
    if (!gesture) return;
    event.preventDefault();
    send?.(gesture);
  };
  const flush = (element: HTMLTextAreaElement) => {
    if (element.value) send?.({ type: "text", text: element.value });
    element.value = "";
  };
  return (
    <div className={styles.screen}>
      <img ref={image} src={picture} alt="The page in the browser" />
      {send && (
        <textarea
          ref={field}
          aria-label="Click and type in the page"
          autoCapitalize="none"
          autoComplete="off"
          spellCheck={false}
          onClick={(event) => send({ type: "click", ...pointOf(event.nativeEvent, image.current) })}
          onKeyDown={press}
          onInput={(event) => event.nativeEvent.isComposing || flush(event.currentTarget)}
          onCompositionEnd={(event) => flush(event.currentTarget)}
        />
      )}
    </div>
  );
}

function pointOf({ offsetX, offsetY }: MouseEvent, image: HTMLImageElement | null) {
  const scale = image ? image.naturalWidth / image.clientWidth : 1;
  return { x: offsetX * scale, y: offsetY * scale };
}
