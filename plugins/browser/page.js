// Runs in the page. `read` numbers what can be used, and the others take those numbers.
(name, parameters) => {
  const MAX_TEXT = 200_000;
  const CONTROLS = `a[href], button, input, select, textarea, summary, [onclick], [contenteditable=""], [contenteditable=true],
    [role=button], [role=link], [role=checkbox], [role=radio], [role=switch], [role=tab], [role=menuitem], [role=option]`;
  const NOT_TYPED = ["button", "checkbox", "file", "image", "radio", "reset", "submit"];
  const PICKED = ["color", "date", "datetime-local", "month", "range", "time", "week"];
  const { refs, elements } = (globalThis.known ??= { refs: new WeakMap(), elements: new Map() });

  const short = (text, most = 200) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, most);
  const quoted = (text) => JSON.stringify(short(text));

  function describe(element) {
    const tag = element.localName;
    const isField = element.matches("input, select, textarea");
    const label =
      element.ariaLabel ||
      element.labels?.[0]?.innerText ||
      element.placeholder ||
      (!isField && element.innerText) ||
      element.title ||
      element.querySelector("img")?.alt ||
      element.name;
    const parts = [element.role ?? { a: "link", input: element.type }[tag] ?? tag, quoted(label)];
    if (tag === "a") parts.push(short(element.getAttribute("href")));
    if (tag === "select")
      parts.push(
        `= ${quoted(element.selectedOptions[0]?.label)} of`,
        [...element.options]
          .slice(0, 50)
          .map((o) => quoted(o.label))
          .join(", "),
      );
    else if (element.type === "password") parts.push(element.value && "filled");
    else if (element.type === "checkbox" || element.type === "radio") parts.push(element.checked && "checked");
    else if (isField && element.value) parts.push(`= ${quoted(element.value)}`);
    return [...parts, element.ariaChecked === "true" && "checked", element.disabled && "disabled"]
      .filter(Boolean)
      .join(" ");
  }

  function read(lastRef) {
    let text = "";
    const visit = (node, visible) => {
      if (text.length > MAX_TEXT) return;
      if (node.nodeType === Node.TEXT_NODE && visible) text += node.data.replace(/\s+/g, " ");
      if (node.nodeType !== Node.ELEMENT_NODE) return;
      const { display, visibility } = getComputedStyle(node);
      if (display !== "contents" && !node.checkVisibility()) return;
      const edge =
        display === "table-cell" ? " " : /^(inline|contents)/.test(display) && node.localName !== "br" ? "" : "\n";
      text += edge + (/^h[1-6]$/.test(node.localName) ? "#".repeat(node.localName[1]) + " " : "");
      const isControl = visibility === "visible" && node.matches(CONTROLS);
      if (isControl) {
        if (!refs.has(node)) (elements.set(++lastRef, new WeakRef(node)), refs.set(node, lastRef));
        text += ` [${refs.get(node)} ${describe(node)}] `;
      }
      if (node.localName === "iframe") text += ` (frame ${short(node.src)}) `;
      else if (node.localName === "pre" && !node.querySelector(CONTROLS)) text += node.innerText;
      else if (!isControl || node.querySelector(CONTROLS) || node.innerText?.length > 200) {
        const slotted = node.localName === "slot" ? node.assignedNodes() : [];
        for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes)
          visit(child, visibility === "visible");
      }
      text += edge;
    };
    if (document.documentElement) visit(document.documentElement, true);
    const lines = text
      .slice(0, MAX_TEXT)
      .split("\n")
      .map((line) => line.replace(/ +/g, " ").trim())
      .filter(Boolean);
    if (text.length > MAX_TEXT) lines.push("(The rest of the page is left out.)");
    const loaded = document.readyState === "complete" && location.href !== "about:blank";
    return { title: short(document.title), url: short(location.href, 2000), text: lines.join("\n"), loaded, lastRef };
  }

  function find(ref) {
    const element = elements.get(ref)?.deref();
    if (!element?.isConnected) throw new Error(`the page has no element ${ref} now: read it again`);
    if (element.disabled) throw new Error(`element ${ref} is disabled`);
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return element;
  }

  // Returns a point at which a click would reach the element, or its label.
  function locate(ref) {
    const element = find(ref);
    for (const target of [element, ...(element.labels ?? [])]) {
      for (const box of target.getClientRects()) {
        const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
        if (target.contains(target.getRootNode().elementFromPoint(x, y))) return { x, y };
      }
    }
    throw new Error(`element ${ref} is hidden or covered by another: take a screenshot`);
  }

  // Sets a value that is picked and not typed. Otherwise it selects the field's text, and returns true.
  function fill(ref, text) {
    const element = find(ref);
    element.focus();
    if (element.localName === "select") {
      const option = [...element.options].find(
        (o) => short(o.label).toLowerCase() === short(text).toLowerCase() || o.value === text,
      );
      if (!option) throw new Error(`element ${ref} has no such option`);
      option.selected = true;
    } else if (element.localName === "input" && PICKED.includes(element.type)) {
      element.value = text;
      if (text && !element.value) throw new Error(`element ${ref} takes a ${element.type} in ISO form`);
    } else if (
      element.matches(":read-write") &&
      !NOT_TYPED.includes(element.type) &&
      element.getRootNode().activeElement === element
    ) {
      if (element.select) element.select();
      else getSelection().selectAllChildren(element);
      return true;
    } else {
      throw new Error(`element ${ref} takes no text`);
    }
    for (const kind of ["input", "change"]) element.dispatchEvent(new Event(kind, { bubbles: true }));
    return false;
  }

  return { read, locate, fill }[name](...parameters);
}
