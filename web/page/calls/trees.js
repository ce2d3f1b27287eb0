// The call tree's three tables: from the callers down, from where the weight fell up, and flat.
import {amountCell, shareCell} from "../charts/parts.js";
import {treeTable} from "../charts/tree_table.js";
import {element} from "../dom.js";
import {isFunction, sumFunctions, wholeName} from "../stacks/tree.js";

/** @typedef {import("../stacks/types.js").Box} Box */
/** @typedef {import("../stacks/types.js").Name} Name */
/** @typedef {{name: Name, total: number, self: number}} Call */
/** @typedef {Call & {ends: {box: Box, weight: number}[]}} Caller with the stacks that have led up to it */

/**
 * @typedef {object} Request
 * @property {Box[]} boxes
 * @property {import("../charts/parts.js").Unit} unit
 * @property {Set<Name> | null} matches
 * @property {(name: Name) => void} onPick
 */

const OPEN_SHARE = 0.1, OPEN_DEPTH = 80;

/** @type {(request: Request, call: Call) => HTMLElement[]} */
const cellsOf = ({boxes: [{totals: [all]}], unit}, {total, self}) =>
  [shareCell(total, all), amountCell(total, unit, "wide"), shareCell(self, all), amountCell(self, unit, "wide")];

/** @type {(request: Request, name: Name) => HTMLElement[]} */
const nameOf = ({matches}, name) =>
  [element(matches?.has(name) ? "mark" : "span", {class: name.kind, title: wholeName(name)},
    name.label || "(unnamed)")];

/** @type {[string, string][]} */
const HEADINGS = [["Total", "figure"], ["", "wide"], ["Self", "figure"], ["", "wide"], ["Function", "name"]];

/** @type {(request: Request) => Set<Box> | null} those above and beneath a match */
function boxesOnPaths({boxes, matches}) {
  if (!matches) return null;
  /** @type {Set<any>} */
  const kept = new Set();
  for (const box of boxes) if (matches.has(box.name) || kept.has(box.caller)) kept.add(box);
  for (const box of [...boxes].reverse()) if (kept.has(box)) kept.add(box.caller);
  return kept;
}

/** @type {(request: Request) => HTMLElement} */
function topDown(request) {
  const kept = boxesOnPaths(request);
  /** @type {(box: Box) => Box[]} */
  const childrenOf = box =>
    box.callees.filter(each => kept?.has(each) ?? true).sort((a, b) => b.totals[0] - a.totals[0]);
  const roots = childrenOf(request.boxes[0]), all = request.boxes[0].totals[0];
  /** @type {(box: Box) => boolean} A search opens the heaviest way to a match. */
  const isHeavy = box =>
    kept ? !request.matches?.has(box.name) && childrenOf(/** @type {Box} */ (box.caller))[0] === box
    : box.totals[0] >= OPEN_SHARE * all;
  return treeTable({
    headings: HEADINGS, roots, childrenOf,
    hasChildren: box => box.callees.length > 0,
    cellsOf: box => cellsOf(request, {name: box.name, total: box.totals[0], self: box.selves[0]}),
    nameOf: box => nameOf(request, box.name),
    startsOpen: (box, depth) => depth < OPEN_DEPTH && (isHeavy(box) || (depth === 0 && box === roots[0])),
    onPick: box => request.onPick(box.name),
  });
}

/** @type {(ends: Caller["ends"], areOwn: boolean) => Caller[]} */
function gather(ends, areOwn) {
  /** @type {Map<Name, Caller>} */
  const callers = new Map();
  for (const end of ends) {
    const caller = callers.get(end.box.name) ?? {name: end.box.name, total: 0, self: 0, ends: []};
    callers.set(caller.name, caller);
    caller.total += end.weight;
    if (areOwn) caller.self += end.weight;
    if (end.box.caller?.caller) caller.ends.push({box: end.box.caller, weight: end.weight});
  }
  return [...callers.values()].sort((a, b) => b.total - a.total);
}

/** @type {(request: Request) => HTMLElement} */
function bottomUp(request) {
  const own = request.boxes.filter(box => box.selves[0] > 0 && (request.matches?.has(box.name) ?? true));
  const roots = gather(own.map(box => ({box, weight: box.selves[0]})), true);
  return treeTable({
    headings: [["Share", "figure"], ["", "wide"], ["Function, and under it its callers", "name"]], roots,
    hasChildren: caller => caller.ends.length > 0,
    childrenOf: caller => gather(caller.ends, false),
    cellsOf: caller => cellsOf(request, caller).slice(0, 2),
    nameOf: caller => nameOf(request, caller.name),
    startsOpen: caller => caller === roots[0],
    onPick: caller => request.onPick(caller.name),
  });
}

/** @type {(request: Request, order: "self" | "total") => HTMLElement} */
function flat(request, order) {
  const sums = sumFunctions(request.boxes[0]).filter(({key}) => request.matches?.has(key) ?? true)
    .sort((a, b) => b[order] - a[order]);
  return treeTable({
    headings: HEADINGS, roots: sums, hasChildren: () => false, childrenOf: () => [], startsOpen: () => false,
    cellsOf: ({key, self, total}) => cellsOf(request, {name: key, self, total}),
    nameOf: ({key}) => [...nameOf(request, key),
      !isFunction(key) && key.kind === "root" && element("span", {class: "muted"}, " (no stack)")],
    onPick: ({key}) => request.onPick(key),
  });
}

/** @type {Map<string, {title: string, make: (request: Request) => HTMLElement}>} */
export const TREES = new Map([
  ["top-down", {title: "Top down", make: topDown}],
  ["bottom-up", {title: "Bottom up", make: bottomUp}],
  ["self", {title: "By self", make: request => flat(request, "self")}],
  ["total", {title: "By total", make: request => flat(request, "total")}],
]);
