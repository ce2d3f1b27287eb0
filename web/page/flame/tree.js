// A tree's boxes in a flame graph: placing, searching and moving among them.
import {parseQuery} from "../matching.js";
import {isMatch} from "../stacks/tree.js";

/** @typedef {import("../stacks/types.js").Box} Box */

/** @type {(boxes: Box[], sides: number[]) => void} makes each as wide as those sides' totals together */
export function place(boxes, sides) {
  for (const box of boxes) box.width = sides.reduce((sum, side) => sum + box.totals[side], 0);
  for (const box of boxes) {
    let start = box.start;
    for (const callee of box.callees) {
      callee.start = start;
      start += callee.width;
    }
  }
}

/**
 * A match beneath another adds nothing to the totals, so recursion counts once.
 * @param {Box[]} boxes
 * @param {string} query
 */
export function search(boxes, query) {
  const parsed = parseQuery(query), totals = boxes[0].totals.map(() => 0);
  const names = new Set([...new Set(boxes.slice(1).map(box => box.name))].filter(name => isMatch(parsed, name)));
  /** @type {Set<Box>} */
  const matches = new Set(), covered = new Set();
  for (const box of boxes) {
    if (covered.has(box.caller)) covered.add(box);
    if (!names.has(box.name)) continue;
    matches.add(box);
    if (!covered.has(box)) box.totals.forEach((total, side) => totals[side] += total);
    covered.add(box);
  }
  return {matches, totals};
}

/** @type {(box: Box, key: string) => Box | undefined} where an arrow key leads */
export function neighbour(box, key) {
  if (key === "ArrowUp") return box.caller ?? undefined;
  if (key === "ArrowDown") return box.callees.filter(callee => callee.width).sort((a, b) => b.width - a.width)[0];
  const siblings = box.caller?.callees.filter(callee => callee.width) ?? [];
  return siblings[siblings.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
}
