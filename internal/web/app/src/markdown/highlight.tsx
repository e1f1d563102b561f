import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";

const lowlight = createLowlight(common);
const maxLength = 20_000;

function render(node: RootContent, key: number): ReactNode {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return (
    <span key={key} className={(node.properties.className as string[]).join(" ")}>
      {node.children.map(render)}
    </span>
  );
}

export function highlight(code: string, language: string): ReactNode {
  if (code.length > maxLength || !lowlight.registered(language)) return code;
  return lowlight.highlight(language, code).children.map(render);
}
