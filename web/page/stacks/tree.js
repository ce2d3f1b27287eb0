// A metric's boxes as a tree, and sums over it.
import {nameMatches} from "../matching.js";

/** @typedef {import("./types.js").Box} Box */
/** @typedef {import("./types.js").Name} Name */
/** @typedef {import("./types.js").Weighed} Weighed */

const ROOT = {label: "all", kind: "root"}, GAP = {label: "(light calls)", kind: "gap"};

/** @type {(name: Name) => boolean} */
export const isFunction = ({kind}) => kind !== "root" && kind !== "gap";

/** @type {(name: Name) => string} */
export const wholeName = name => name.name ?? name.label;

/** @type {(query: import("../matching.js").Query, name: Name) => boolean} */
export const isMatch = (query, name) => nameMatches(query, [name.label, name.name]);

/** @type {(seed: number, text: string) => number} */
function hash(seed, text) {
  for (let i = 0; i < text.length; i++) seed = Math.imul(seed ^ text.charCodeAt(i), 0x01000193);
  return (seed ^ seed >>> 15) >>> 0;
}

/** @type {(weighed: Weighed, frame: number) => {file: string, line: number}} */
export const lineOf = ({graphs: {frames, files}}, frame) =>
  ({file: files[frames[3 * frame + 1]] ?? "", line: frames[3 * frame + 2] ?? 0});

/** @type {(weighed: Weighed) => Float64Array} by box, from 1: whether it or anything that it calls has weight */
function findWeight({metric: {boxes, steps}}) {
  const size = 2 + steps.length, weight = new Float64Array(boxes.length / size + 1);
  for (let id = weight.length - 1; id > 0; id--) {
    for (let side = 0; side < steps.length; side++) weight[id] += boxes[size * (id - 1) + 2 + side];
    weight[id - boxes[size * (id - 1)]] += weight[id];
  }
  return weight;
}

/** The root comes first, and callers before callees. Unless `byLine`, a function's lines are one box.
 * @type {(weighed: Weighed, byLine: boolean) => Box[]} */
export function makeTree(weighed, byLine) {
  const {graphs: {frames, names}, metric: {boxes: numbers, steps}} = weighed, size = 2 + steps.length;
  /** @type {(caller: Box | null, name: Name, frame: number) => Box} */
  const make = (caller, name, frame) => ({
    key: caller ? hash(caller.key + 1 + (byLine ? frames[3 * frame + 2] ?? 0 : 0), wholeName(name)) : 0, name, frame,
    caller, callees: [],
    depth: caller ? caller.depth + 1 : 0, totals: steps.map(() => 0), selves: steps.map(() => 0), start: 0, width: 0});
  const boxes = [make(null, ROOT, -1)], weight = findWeight(weighed), places = new Uint32Array(weight.length);
  /** @type {Map<number, number>} */
  const known = new Map();
  for (let id = 1, at = 0; id < weight.length; id++, at += size) {
    if (!weight[id]) continue;
    const caller = places[id - numbers[at]], frame = numbers[at + 1];
    const identity = caller * (frames.length + 1) + 1 + (byLine || frame < 0 ? frame : frames[3 * frame]);
    places[id] = known.get(identity) ?? boxes.push(make(boxes[caller], names[frames[3 * frame]] ?? GAP, frame)) - 1;
    known.set(identity, places[id]);
    steps.forEach((count, side) => { boxes[places[id]].selves[side] += numbers[at + 2 + side] / count; });
  }
  for (const {caller, totals, selves} of [...boxes].reverse()) {
    selves.forEach((self, side) => {
      totals[side] += self;
      if (caller) caller.totals[side] += totals[side];
    });
  }
  for (const box of boxes) box.caller?.callees.push(box);
  for (const {callees} of boxes)
    callees.sort((a, b) => a.name.label < b.name.label ? -1 : +(a.name.label > b.name.label));
  return boxes;
}

/**
 * Sums of the boxes that share a key. One beneath another of its key adds nothing to the total, so recursion counts
 * once.
 * @template Key
 * @param {Box} root
 * @param {(box: Box) => Key | false} keyOf
 * @returns {{key: Key, self: number, total: number}[]}
 */
export function sumBy(root, keyOf) {
  /** @type {Map<Key, {key: Key, self: number, total: number, open: number}>} */
  const sums = new Map();
  /** @type {(Box | {open: number})[]} a sum stands for leaving its box */
  const pending = [root];
  for (let next; (next = pending.pop());) {
    if ("open" in next) {
      next.open--;
      continue;
    }
    const key = keyOf(next);
    if (key !== false) {
      const sum = sums.get(key) ?? {key, self: 0, total: 0, open: 0};
      sums.set(key, sum);
      sum.self += next.selves[0];
      if (!sum.open++) sum.total += next.totals[0];
      pending.push(sum);
    }
    for (const callee of next.callees) pending.push(callee);
  }
  return [...sums.values()];
}

/** @type {(root: Box) => {key: Name, self: number, total: number}[]} most self weight first */
export const sumFunctions = root => sumBy(root, box => (box.selves[0] > 0 || isFunction(box.name)) && box.name)
  .map(sum => isFunction(sum.key) ? sum : {...sum, total: sum.self})
  .sort((a, b) => b.self - a.self || b.total - a.total);

/** @type {(weighed: Weighed, lineTree: Box, name: Name) => {file: string, line: number, self: number, total:
 *   number}[]} */
export const sumLines = (weighed, lineTree, name) =>
  sumBy(lineTree, box => box.name === name && box.frame)
    .map(({key, self, total}) => ({...lineOf(weighed, key), self, total}));
