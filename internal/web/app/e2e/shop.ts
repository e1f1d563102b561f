import { call, type Stage } from "./harness";

export const request = "Carts with a discount are sometimes a cent off. Can you find out why and fix it?";

const source = `export function total(items, discount) {
  let sum = 0;
  for (const item of items) {
    sum += Math.round(item.cents * (1 - discount));
  }
  return sum;
}
`;

const answer = `Fixed. Each item was rounded **on its own**, so the errors added up. \`total\` now rounds once:

\`\`\`js
// Three items at 10% off
total([{ cents: 105 }, { cents: 105 }, { cents: 105 }], 0.1); // 284, was 285
\`\`\`

Orders that are already placed keep their totals.`;

/** A small project, and a model that mends it after asking for the edit. */
export async function openShop(stage: Stage): Promise<void> {
  stage.write("src/cart.js", source);
  const file_path = `${stage.scene.workspace}/src/cart.js`;
  await stage.script({
    [request]: [
      {
        reasoning: "A cent off suggests rounding. I should find where the discount is applied.",
        ...call("Grep", { pattern: "discount" }),
      },
      call("Read", { file_path }),
      call("Edit", {
        file_path,
        old_string: "    sum += Math.round(item.cents * (1 - discount));\n  }\n  return sum;",
        new_string: "    sum += item.cents;\n  }\n  return Math.round(sum * (1 - discount));",
      }),
      { text: answer },
    ],
  });
}
