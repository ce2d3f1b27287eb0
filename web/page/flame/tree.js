// A metric's boxes as a tree: decoding, placing and searching.

/** @typedef {{label: string, name?: string, kind?: string, source?: string}} Name */
/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {import("../charts/parts.js").Unit} unit
 * @property {string} words its name, in plain words
 * @property {boolean} isCounter
 * @property {number[]} totals one for each side: a comparison has two
 * @property {number[]} steps what each side's weights are divided by
 * @property {number[]} boxes see src/write/html/flame.c
 * @property {number} leftOut stacks
 */
/**
 * @typedef {object} Box
 * @property {number} id
 * @property {Name} name
 * @property {Box | null} caller
 * @property {Box[]} callees by name
 * @property {number} depth
 * @property {number[]} totals by side
 * @property {number[]} selves
 * @property {number} start from place()
 * @property {number} width
 */

/** @type {(metric: Metric, names: Name[]) => Box[]} by id: the root first, and callers before callees */
export function decode({boxes: numbers, totals, steps}, names) {
  /** @type {Box[]} */
  const boxes = [{id: 0, name: {label: "all", kind: "root"}, caller: null, callees: [], depth: 0, start: 0, width: 0,
    totals: steps.map((count, side) => totals[side] / count), selves: steps.map(() => 0)}];
  for (let at = 0; at < numbers.length; at += 2 + 2 * steps.length) {
    const caller = boxes[numbers[at]];
    const box = {id: boxes.length, name: names[numbers[at + 1]], caller, callees: [], depth: caller.depth + 1,
      totals: steps.map((count, side) => numbers[at + 2 + 2 * side] / count),
      selves: steps.map((count, side) => numbers[at + 3 + 2 * side] / count), start: 0, width: 0};
    boxes.push(box);
    caller.callees.push(box);
  }
  for (const {callees} of boxes) callees.sort((a, b) => a.name.label < b.name.label ? -1 : +(a.name.label > b.name.label));
  return boxes;
}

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
  const wanted = query.toLowerCase(), totals = boxes[0].totals.map(() => 0);
  /** @type {Set<Box>} */
  const matches = new Set();
  const covered = new Uint8Array(boxes.length);
  for (const box of boxes) {
    if (!box.caller) continue;
    const {label, name = ""} = box.name;
    covered[box.id] = covered[box.caller.id];
    if (!label.toLowerCase().includes(wanted) && !name.toLowerCase().includes(wanted)) continue;
    matches.add(box);
    if (!covered[box.id]) box.totals.forEach((total, side) => totals[side] += total);
    covered[box.id] = 1;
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
