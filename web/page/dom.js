// Building the document. Strings always become text nodes, so no name is ever parsed as markup.

/** @typedef {Node | string | null | undefined | false} Child the last three are passed over */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/** @type {(node: Element, attributes: Attributes, children: Child[]) => void} */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) node.setAttribute(name, String(value));
  }
  for (const child of children) if (child) node.append(child);
}

/**
 * As in element("button", {class: "wide", onclick: close}, "Close").
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  fill(node, attributes, children);
  return node;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svgElement(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  fill(node, attributes, children);
  return node;
}

/** @type {(event: KeyboardEvent) => boolean} whether a key is meant for a field, a dialog or the browser */
export function isTyping(event) {
  const inField = event.target instanceof Element && event.target.closest("input, select, textarea, dialog") !== null;
  return inField || event.ctrlKey || event.metaKey || event.altKey;
}
