// The column of names beside the canvas. Only those in sight are in the document.
import {element} from "../dom.js";
import {counted, formatBytes, formatCount, formatScaled} from "../units.js";
import {RULER_HEIGHT, isDeep, lanesBetween} from "./lanes.js";

/** @typedef {import("./lanes.js").Lane} Lane */
/** @typedef {import("./types.js").Group["counters"][number]} Counter */

/** @type {(counter: Counter, value: number) => string} */
export function formatCounter(counter, value) {
  if (counter.unit === "bytes") return formatBytes(value);
  return Math.abs(value) < 1 ? String(Number(value.toPrecision(3))) : formatScaled(value);
}

/** @type {(lane: Lane, showSide: boolean, toggle: () => void) => HTMLElement} */
function headingLabel({group, folded}, showSide, toggle) {
  return element("button", {class: "lane heading", "aria-expanded": String(!folded), onclick: toggle},
    element("span", {class: "name"}, group.name),
    showSide && group.tracks.length > 0 && element("span", {class: `side ${group.side}`}, group.side),
    group.input && element("span", {class: "muted"}, group.input),
    folded && element("span", {class: "muted"}, counted(group.tracks.length + group.counters.length, "track")));
}

/** @type {(lane: Lane, track: import("./types.js").Track, toggle: () => void) => HTMLElement} */
function trackLabel({folded, rows}, track, toggle) {
  const title = `${track.name}\n${counted(track.count, track.sampled ? "sample" : "slice")}` +
    (track.derived ? "\nDerived: it repeats time that other tracks hold" : "");
  return element("div", {class: `lane track${track.derived ? " derived" : ""}`, title},
    element("div", {class: "in-sight"},
      element("div", {class: "name"}, track.name),
      isDeep(track) && element("button", {class: "link", "aria-expanded": String(!folded), onclick: toggle},
        folded ? `Show ${formatCount(track.rows - rows)} more rows` : "Show fewer rows")));
}

/** @type {(counter: Counter) => HTMLElement} */
function counterLabel(counter) {
  return element("div", {class: "lane counter", title: counter.name},
    element("div", {class: "name"}, counter.name),
    element("small", {class: "muted"}, `up to ${formatCounter(counter, counter.most)}`));
}

/**
 * @param {HTMLElement} column
 * @param {import("./scene.js").Scene} scene
 * @param {(key: string) => void} onToggle
 * @returns {() => void} brings the column up to date
 */
export function startLabels(column, scene, onToggle) {
  /** @type {Map<Lane, HTMLElement>} */
  let shown = new Map();
  const hasDevice = scene.layout.groups.some(group => group.side === "device");
  /** @type {(lane: Lane) => HTMLElement} */
  const make = lane => {
    const toggle = () => onToggle(lane.key);
    const label = lane.track ? trackLabel(lane, lane.track, toggle)
      : lane.counter ? counterLabel(lane.counter) : headingLabel(lane, hasDevice, toggle);
    label.dataset.key = lane.key;
    Object.assign(label.style, {top: `${lane.top}px`, height: `${lane.height}px`});
    return label;
  };
  return () => {
    // Headings reach across the canvas, and must pass under its ruler.
    column.style.clipPath = `inset(${scene.scroll + RULER_HEIGHT}px 0 0)`;
    const lanes = lanesBetween(scene.lanes, scene.scroll - scene.height / 2, scene.scroll + 1.5 * scene.height);
    if (lanes.length === shown.size && lanes.every(lane => shown.has(lane))) return;
    const focused = [...shown].find(([, label]) => label.contains(document.activeElement))?.[0].key;
    shown = new Map(lanes.map(lane => [lane, shown.get(lane) ?? make(lane)]));
    column.replaceChildren(...shown.values());
    const label = [...shown].find(([lane]) => lane.key === focused)?.[1];
    (label?.querySelector("button") ?? label)?.focus({preventScroll: true});
  };
}
