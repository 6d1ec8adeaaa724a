/** The page with what its fields hold and the styles that apply, without scripts, passwords and hidden fields. */
export function read() {
  const MOST_PIECES = 300_000;
  const LEFT_OUT = ["script", "noscript", "meta", "base", "link", "style", "template", "object", "embed"];
  /** @type {(string | [string, string[][]] | null)[]} */
  const pieces = [];

  /** @param {CSSStyleSheet | null} sheet @returns {string} */
  const rulesOf = (sheet) => {
    try {
      const each = [...(sheet?.cssRules ?? [])].map((rule) =>
        "styleSheet" in rule ? rulesOf(/** @type {CSSImportRule} */ (rule).styleSheet) : rule.cssText,
      );
      return sheet?.media.length ? `@media ${sheet.media.mediaText} {${each.join("\n")}}` : each.join("\n");
    } catch {
      // A style sheet from another origin cannot be read.
      return "";
    }
  };

  /** @param {Document | ShadowRoot} root */
  const readStyles = (root) => {
    const sheets = [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);
    pieces.push(["style", []], sheets.map(rulesOf).join("\n"), null);
  };

  /** @param {Element} element */
  const attributesOf = (element) => {
    const attributes = new Map([...element.attributes].map(({ name, value }) => [name, value]));
    const { localName, type, value, checked, selected } = /** @type {HTMLInputElement & HTMLOptionElement} */ (element);
    if (localName === "input") attributes.set("value", ["password", "hidden"].includes(type) ? "" : value);
    for (const name of ["checked", "selected", "srcdoc"]) attributes.delete(name);
    if (checked === true) attributes.set("checked", "");
    if (selected === true) attributes.set("selected", "");
    return [...attributes];
  };

  /** @param {Node} node */
  const readNode = (node) => {
    if (node.nodeType === Node.TEXT_NODE) pieces.push(node.nodeValue ?? "");
    const element = /** @type {HTMLIFrameElement & HTMLTextAreaElement} */ (node);
    if (node.nodeType !== Node.ELEMENT_NODE || LEFT_OUT.includes(element.localName)) return;
    if (pieces.length > MOST_PIECES) return;
    pieces.push([element.localName, attributesOf(element)]);
    if (element.shadowRoot) {
      pieces.push(["template", [["shadowrootmode", "open"]]]);
      readStyles(element.shadowRoot);
      element.shadowRoot.childNodes.forEach(readNode);
      pieces.push(null);
    }
    if (element.localName === "head") readStyles(element.ownerDocument);
    if (element.localName === "textarea") pieces.push(element.value);
    else (element.contentDocument ?? element).childNodes.forEach(readNode);
    pieces.push(null);
  };

  document.childNodes.forEach(readNode);
  return pieces;
}
