// The column of names beside the canvas. Only those in sight are in the document.
import {element} from "../dom.js";
import {counted, formatBytes, formatCount, formatScaled} from "../units.js";
import {groupTitle, lanesBetween} from "./lanes.js";
import {topOfUse} from "./paint_counters.js";

/** @typedef {import("./lanes.js").Lane} Lane */
/** @typedef {import("./types.js").Counter} Counter */
/** @typedef {{toggle: (key: string) => void, pin: (key: string) => void, selectTrack: (origin: number) => void}}
 *   Actions */

/** @type {(counter: Counter, value: number) => string} */
export function formatCounter({unit}, value) {
  if (unit === "bytes") return formatBytes(value);
  if (unit === "share") return `${Math.round(100 * value)}%`;
  return (Math.abs(value) < 1 ? String(Number(value.toPrecision(3))) : formatScaled(value)) +
    (unit === "rate" ? "/s" : "");
}

/** @type {(lane: Lane, showSide: boolean, actions: Actions) => HTMLElement} */
function headingLabel({key, group, folded}, showSide, actions) {
  return element("button",
    {class: "lane heading", "aria-expanded": String(!folded), onclick: () => actions.toggle(key)},
    element("span", {class: "name"}, group.name),
    showSide && group.tracks.length > 0 && element("span", {class: `side ${group.side}`}, group.side),
    group.predicted && element("span", {class: "side predicted"}, "predicted"),
    group.input && element("span", {class: "muted"}, group.input),
    folded && element("span", {class: "muted"}, counted(group.tracks.length + group.counters.length, "track")));
}

/** @type {(lane: Lane, actions: Actions) => HTMLElement} */
const pinButton = ({key, pinned}, actions) => element("button",
  {class: "pin", title: pinned ? "Unpin" : "Pin to the top",
    "aria-label": "Pin to the top", "aria-pressed": String(pinned), onclick: () => actions.pin(key)});

/** @type {(lane: Lane, track: import("./types.js").Track, layout: import("./types.js").Layout, actions: Actions) =>
 *   HTMLElement} */
function trackLabel(lane, track, layout, actions) {
  const {key, group, folded, rows, isDeep} = lane, {use} = track;
  const title = `${track.name}\n${groupTitle(group)}\n${counted(track.count, track.sampled ? "sample" : "slice")}` +
    (track.derived ? "\nDerived: it repeats time that other tracks hold" : "");
  return element("div", {class: `lane track${track.derived ? " derived" : ""}${rows > 2 ? " tall" : ""}`, title},
    element("div", {class: "in-sight"},
      element("button", {class: "name", onclick: () => actions.selectTrack(track.origin)}, track.name),
      pinButton(lane, actions),
      use && element("small", {class: "muted"}, `${use.name}, up to ${formatCounter(use, topOfUse(layout, use))}`),
      isDeep && element("button", {class: "link", "aria-expanded": String(!folded), onclick: () => actions.toggle(key)},
        folded ? `Show ${formatCount(track.rows - rows)} more rows` : "Show fewer rows")));
}

/** @type {(lane: Lane, counter: Counter, actions: Actions) => HTMLElement} */
function counterLabel(lane, counter, actions) {
  return element("div", {class: "lane counter", title: counter.name},
    element("div", {class: "in-sight"}, element("div", {class: "name"}, counter.name), pinButton(lane, actions),
      element("small", {class: "muted"}, `up to ${formatCounter(counter, counter.most)}`)));
}

/**
 * @param {import("./frame.js").Frame} frame
 * @param {import("./scene.js").Scene} scene
 * @param {Actions} actions
 * @returns {() => void} brings the column up to date
 */
export function startLabels({labels, pinnedLabels, sheet}, scene, actions) {
  /** @type {Map<Lane, HTMLElement>} */
  let shown = new Map();
  const hasDevice = scene.layout.groups.some(group => group.side === "device");
  /** @type {(lane: Lane) => HTMLElement} */
  const make = lane => {
    const label = lane.track ? trackLabel(lane, lane.track, scene.layout, actions)
      : lane.counter ? counterLabel(lane, lane.counter, actions) : headingLabel(lane, hasDevice, actions);
    label.dataset.key = lane.key;
    Object.assign(label.style, {top: `${lane.top}px`, height: `${lane.height}px`});
    return label;
  };
  /** @param {Lane[]} lanes */
  function replace(lanes) {
    const focused = [...shown].find(([, label]) => label.contains(document.activeElement))?.[0].key;
    const place =
      [...document.activeElement?.parentElement?.children ?? []].findIndex(child => child === document.activeElement);
    shown = new Map(lanes.map(lane => [lane, shown.get(lane) ?? make(lane)]));
    for (const column of [labels, pinnedLabels])
      column.replaceChildren(...[...shown].filter(([lane]) => lane.pinned === (column === pinnedLabels))
        .map(([, label]) => label));
    const label = [...shown].find(([lane]) => lane.key === focused)?.[1];
    const control = label?.querySelector(".in-sight")?.children[place] ?? label;
    if (control instanceof HTMLElement) control.focus({preventScroll: true});
  }
  return () => {
    // Headings reach across the canvas, and must pass under its ruler and its pinned lanes.
    labels.style.clipPath = `inset(${scene.scroll + scene.lanes.cover}px 0 0)`;
    sheet.style.setProperty("--cover", `${scene.lanes.cover}px`);
    const lanes = [...scene.lanes.pinned,
      ...lanesBetween(scene.lanes, scene.scroll - scene.height / 2, scene.scroll + 1.5 * scene.height)];
    if (lanes.length !== shown.size || !lanes.every(lane => shown.has(lane))) replace(lanes);
    for (const [{track}, label] of shown)
      if (track)
        label.querySelector(".name")?.setAttribute("aria-pressed", String(scene.origins.includes(track.origin)));
  };
}
