import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./Markdown";

const html = (text: string) =>
  renderToStaticMarkup(<Markdown text={text} />).replace(/ class="[^"]*"|^<div[^>]*>|<\/div>$/g, "");

test.each([
  ["**bold** and `a &amp; <b>`", "<p><strong>bold</strong> and <code>a &amp;amp; &lt;b&gt;</code></p>"],
  ["a &lt; b &#8594; &#x41; &constructor; &#9999999;", "<p>a &lt; b → A &amp;constructor; &amp;#9999999;</p>"],
  ["3. three\r\n4. four", '<ol start="3"><li>three</li><li>four</li></ol>'],
  ["- one\n  two\n  - \\*three", "<ul><li>one<br/>two<ul><li>*three</li></ul></li></ul>"],
  ["# Title", "<h2>Title</h2>"],
  ["<script>alert(1)</script>", "<span>&lt;script&gt;alert(1)&lt;/script&gt;</span>"],
])("%j", (text, want) => {
  expect(html(text)).toBe(want);
});

test.each([
  "javascript:alert(1)",
  "JaVaScRiPt:alert(1)",
  "java&#115;cript:alert(1)",
  "<java\tscript:alert(1)>",
  "data:text/html,x",
  "file:///notes.txt",
  "//example.test",
  "/api/v1/auth/sso/start",
])("a link to %j is only its label", (address) => {
  expect(html(`[label](${address})`)).toBe("<p>label</p>");
});

test("an image is a link", () => {
  const shown = html("![chart](https://example.test/a.png?x=1&amp;y=2)");
  expect(shown).toContain('<a href="https://example.test/a.png?x=1&amp;y=2"');
  expect(shown).not.toContain("<img");
});

test("deep nesting and great length stay readable", () => {
  expect(html(`${">".repeat(200)} deep`).match(/<blockquote>/g)).toHaveLength(25);
  expect(html(`${">".repeat(20_000)} deep`)).toContain("deep");
  expect(html("**a** ".repeat(20_000))).not.toContain("<strong>");
});
