import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { Image } from "lucide-react";
import { Fragment, memo, useMemo, type ReactNode } from "react";
import { CodeBlock } from "./CodeBlock";
import styles from "./Markdown.module.css";
import { decodeEntities, safeAddress } from "./safe";

// Past these, text is shown as it is, so that no message can stall the page.
const maxLength = 100_000;
const maxDepth = 24;

function parse(text: string): Token[] | undefined {
  try {
    return text.length > maxLength ? undefined : Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    return undefined;
  }
}

/** Markdown as React elements. No HTML is ever parsed, and no image is loaded. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const tokens = useMemo(() => parse(text), [text]);
  return (
    <div className={styles.markdown}>
      {tokens?.map((token, index) => <Block key={index} token={token} />) ?? <p className={styles.raw}>{text}</p>}
    </div>
  );
});

// While a reply streams, only its last block changes.
const Block = memo(
  function Block({ token }: { token: Token }) {
    return render(token as MarkedToken, 0);
  },
  (before, after) => before.token.raw === after.token.raw,
);

function renderAll(tokens: Token[], depth: number): ReactNode {
  return tokens.map((token, index) => <Fragment key={index}>{render(token as MarkedToken, depth + 1)}</Fragment>);
}

function render(token: MarkedToken, depth: number): ReactNode {
  if (depth > maxDepth) return token.raw;
  const inside = "tokens" in token && token.tokens ? renderAll(token.tokens, depth) : undefined;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return inside ?? decodeEntities(token.raw);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{inside}</p>;
    case "heading": {
      const Heading = `h${Math.min(token.depth + 1, 6)}` as "h2"; // the page has the h1
      return <Heading>{inside}</Heading>;
    }
    case "blockquote":
      return <blockquote>{inside}</blockquote>;
    case "list": {
      const items = renderAll(token.items, depth);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "list_item":
      return <li>{inside}</li>;
    case "checkbox":
      return <input type="checkbox" aria-label="Done" checked={token.checked} disabled />;
    case "table":
      return table(token, depth);
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{inside}</strong>;
    case "em":
      return <em>{inside}</em>;
    case "del":
      return <del>{inside}</del>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "link":
      return link(token.href, inside);
    case "image":
      return link(
        token.href,
        <>
          <Image aria-hidden /> {token.text || "Image"}
        </>,
      );
    default:
      return <span className={styles.raw}>{token.raw}</span>;
  }
}

function link(href: string, label: ReactNode): ReactNode {
  const address = safeAddress(href);
  if (!address) return label;
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function table({ header, rows }: Tokens.Table, depth: number): ReactNode {
  const cells = (Cell: "th" | "td", row: Tokens.TableCell[]) =>
    row.map(({ tokens, align }, index) => (
      <Cell key={index} style={{ textAlign: align ?? "left" }}>
        {renderAll(tokens, depth)}
      </Cell>
    ));
  return (
    <div role="group" aria-label="Table" tabIndex={0} className={styles.table}>
      <table>
        <thead>
          <tr>{cells("th", header)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{cells("td", row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
