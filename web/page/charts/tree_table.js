// A table whose rows open to show their children, which are only worked out then.
import {element} from "../dom.js";
import {formatCount} from "../units.js";

const CHILDREN_AT_ONCE = 100, INDENT = 14, DEEPEST_INDENT = 60;

/**
 * @template Node
 * @typedef {object} Tree
 * @property {[string, string][]} headings each with its class. The last is over the names
 * @property {Node[]} roots
 * @property {(node: Node) => boolean} hasChildren
 * @property {(node: Node) => Node[]} childrenOf
 * @property {(node: Node) => HTMLElement[]} cellsOf all but the last
 * @property {(node: Node) => import("../dom.js").Child[]} nameOf
 * @property {(node: Node, depth: number) => boolean} startsOpen
 * @property {(node: Node) => void} [onPick]
 */

/** @type {(row: Element) => number} */
const depthOf = row => Number(row.getAttribute("aria-level"));

/** @type {(row: Element, key: string) => Element | null | undefined} where an arrow key leads */
function rowBeside(row, key) {
  if (key === "ArrowUp") return row.previousElementSibling;
  if (key !== "ArrowLeft") return row.nextElementSibling;
  let above = row.previousElementSibling;
  while (above && depthOf(above) >= depthOf(row)) above = above.previousElementSibling;
  return above;
}

/**
 * @template Node
 * @param {Tree<Node>} tree
 */
export function treeTable(tree) {
  const body = element("tbody");

  /** @type {(nodes: Node[], depth: number) => HTMLElement[]} */
  function rowsOf(nodes, depth) {
    const rows = nodes.slice(0, CHILDREN_AT_ONCE).flatMap(node => rowWithChildren(node, depth));
    if (nodes.length <= CHILDREN_AT_ONCE) return rows;
    const showMore = () => more.replaceWith(...rowsOf(nodes.slice(CHILDREN_AT_ONCE), depth));
    /** @type {HTMLElement} */
    const more = element("tr", {"aria-level": depth + 1, tabindex: -1},
      element("td", {colspan: tree.headings.length - 1}),
      element("td", {style: `padding-left: ${INDENT * (depth + 2)}px`},
        element("button", {class: "link", onclick: showMore}, `${formatCount(nodes.length - CHILDREN_AT_ONCE)} more`)));
    return [...rows, more];
  }

  /** @type {(node: Node, depth: number) => HTMLElement[]} */
  function rowWithChildren(node, depth) {
    const opens = tree.hasChildren(node), isOpen = () => row.getAttribute("aria-expanded") === "true";
    function toggle() {
      if (!opens) return;
      row.setAttribute("aria-expanded", String(!isOpen()));
      if (isOpen()) row.after(...rowsOf(tree.childrenOf(node), depth + 1));
      else while (row.nextElementSibling && depthOf(row.nextElementSibling) > depth + 1)
        row.nextElementSibling.remove();
    }
    /** @param {KeyboardEvent} event */
    function onkeydown(event) {
      if (event.target !== row || !event.key.startsWith("Arrow")) return;
      event.preventDefault();
      const next = rowBeside(row, event.key);
      if (opens && event.key === (isOpen() ? "ArrowLeft" : "ArrowRight")) toggle();
      else if (next instanceof HTMLElement) next.focus();
    }
    const row = element("tr",
      {"aria-level": depth + 1, "aria-expanded": opens && String(tree.startsOpen(node, depth)), tabindex: -1, onkeydown,
        onfocus: () => tree.onPick?.(node), ondblclick: toggle}, ...tree.cellsOf(node),
      element("td", {class: "name", style: `padding-left: ${INDENT * Math.min(depth, DEEPEST_INDENT)}px`},
        element("span", {class: "twisty", onclick: toggle, ondblclick: event => event.stopPropagation()}),
        ...tree.nameOf(node)));
    return isOpen() ? [row, ...rowsOf(tree.childrenOf(node), depth + 1)] : [row];
  }

  body.append(...rowsOf(tree.roots, 0));
  body.firstElementChild?.setAttribute("tabindex", "0");
  const head = element("tr", {},
    ...tree.headings.map(([text, kind]) => element("th", {class: kind, scope: "col"}, text)));
  return element("table", {class: "tree-table", role: "treegrid"}, element("thead", {}, head), body);
}
