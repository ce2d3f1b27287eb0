// Where a report's row is: on the timeline, in the call tree, or in the chart of its pool.
import {element} from "./dom.js";
import {exactly} from "./matching.js";
import {spellSpan} from "./selection.js";
import {recordOf} from "./table.js";
import {widened} from "./timeline/scene.js";

/** @typedef {import("./types.js").Page} Page */
/** @typedef {import("./table.js").Report} Report */
/** @typedef {import("./selection.js").Span} Span */
/** @typedef {{view: string, values: Record<string, string | null>}} Place */
/** @typedef {{page: Page, key: string, origin: number, within: Span | null}} Context `within` is a finding's part of
 *   the run */
/** @typedef {(row: Record<string, any>, context: Context) => Place | null} Finder */

/** @type {Record<string, string>} */
const TITLES = {timeline: "Timeline", calls: "Call tree", memory: "Memory", cycles: "Cycles", flame: "Flame graph",
  devices: "Charts"};
const CLASSES = ["compute", "memory", "communication"]; // which stand in for a category that is missing
const FRESH = {window: null, range: null, tracks: null, slice: null, find: null, scroll: null, "what-if": null};

/** @type {(values?: Record<string, string | null>) => Place} with nothing left of an earlier visit */
export const onTimeline = values => ({view: "timeline", values: {...FRESH, ...values}});

/** @type {(span: Span, input?: string, group?: string) => Place} selected, and with that input or group in sight */
export const placeOfSpan = (span, input = "", group = "") => onTimeline({
  window: spellSpan(widened(span, 0.25)), range: span.from >= 0 ? spellSpan(span) : null,
  show: JSON.stringify([input, group, ""])});

/** @type {(query: string, within?: Span | null) => Place} with the first match selected */
export const placeOfMatch = (query, within) =>
  onTimeline({find: query, seek: String(Math.round(within?.from ?? 0)), window: within ? spellSpan(within) : null});

/** @type {(name: string | null, context: Context) => Place | null} */
const named = (name, {within}) => name ? placeOfMatch(name.endsWith("…") ? name : exactly(name), within) : null;

/** @type {(start: number, length: number, row: Record<string, any>, context: Context) => Place} */
const timed = (start, length, row, {origin}) =>
  placeOfSpan({from: origin + start, until: origin + start + Math.max(length, 1)}, row.input, row.device ?? row.group);

/** @type {(input: string | null, group: string | null, track: string | null) => Place} */
const lane = (input, group, track) => onTimeline({show: JSON.stringify([input ?? "", group ?? "", track ?? ""])});

/** @type {(name: string | null, row: Record<string, any>) => Place | null} */
const inCalls = (name, {event}) =>
  name ? {view: "calls", values: {function: name, metric: event, frames: null, range: null, tracks: null}} : null;

/** @type {(time: number | null) => Place} */
const inMemory = time => ({view: "memory", values: {at: time === null ? null : String(time), times: null}});

/** The longest gap that lies in the context, and is of the row's device and cause if it has them.
 * @type {Finder} */
export function longestPause(row, context) {
  /** @type {Report | undefined} */
  const pauses = context.page.sections.reports?.find((/** @type {Report} */ each) => each.report === "pauses");
  const {from, until} = context.within ?? {from: -Infinity, until: Infinity};
  const fitting = (pauses?.rows ?? []).map(each => recordOf(/** @type {Report} */ (pauses), each)).filter(pause => {
    const start = originOf(context.page, pause.input) + pause.start_ns;
    return ["input", "device", "cause"].every(key => (row[key] ?? pause[key]) === pause[key]) && start >= from &&
      start < until &&
      (context.key !== "host-slice" || pause.host_slice === row.name);
  });
  const [longest] = fitting.sort((a, b) => b.duration_ns - a.duration_ns);
  return longest ? timed(longest.start_ns, longest.duration_ns, longest,
    {...context, origin: originOf(context.page, longest.input)}) : null;
}

/** @type {Finder} */
const byName = (row, context) => named(row.name, context);

/** @type {Finder} */
const ofFunction = row => inCalls(row.name, row);

/** @type {Record<string, Finder>} */
const FINDERS = {
  "info": row => lane(row.input, null, null),
  "slices": byName,
  "launches": byName,
  "work": (row, context) => context.key === "shape" ? named(row.name?.replace(/^\S+ /, ""), context)
  : context.key === "module" ? row.name && placeOfMatch(row.name, context.within)
  : context.key === "category" && CLASSES.includes(row.name) ? null : byName(row, context),
  "roofline": (row, context) => named(row.op, context),
  "modules": (row, {within}) => row.name && placeOfMatch(row.name, within),
  "collectives": (row, {within}) => row.collective && placeOfMatch(row.collective.replaceAll("_", "…"), within),
  "tracks": row => lane(row.input, row.group, row.track),
  "devices": row => lane(row.input, row.device, null),
  "ranks": row => lane(row.input, null, null),
  "threads": row => lane(row.input, row.process, row.thread),
  "frames": row => lane(row.input, row.process, null),
  "waits": (row, {within}) => row.waited_in && placeOfMatch(` in ${row.waited_in}`, within),
  "gaps": (row, context) => context.key === "track" ? lane(row.input, row.device, row.name)
  : longestPause(row, context) ??
      (context.key === "host-slice" ? byName(row, context) : lane(row.input, row.device, null)),
  "pauses": (row, context) => timed(row.start_ns, row.duration_ns, row, context),
  "steps": (row, context) => timed(row.start_ns, Math.max(row.duration_ns, row.device_duration_ns), row, context),
  "rounds": (row, context) => timed(row.start_ns, row.work_ns + row.overhead_ns, row, context),
  "critical-path": (row, context) =>
    "start_ns" in row ? timed(row.start_ns - row.wait_ns, row.wait_ns + row.duration_ns, row, context)
    : byName(row, context),
  "hot": (row, {key}) => key === "module" ? null : key === "process" ? lane(null, row.name, null)
  : key === "thread" || key === "comm" ? lane(null, null, row.name) : inCalls(row.function ?? row.name, row),
  "events": ({event}) => ({view: "flame", values: {metric: event}}),
  "top-down": ofFunction,
  "bottom-up": ofFunction,
  "memory": row => inMemory(row.peak_at_ns),
  "out-of-memory": row => inMemory(row.at_ns),
  "leaks": row => inMemory(row.allocated_at_ns),
  "growth": () => inMemory(null),
  "cycles": () => ({view: "cycles", values: {}}),
};

/** @type {(page: Page, input?: string | null) => number} the moment of the timeline from which its reports count */
export const originOf = ({inputs = []}, input) => (inputs.find(each => each.name === input) ?? inputs[0])?.origin ?? 0;

/** @type {(page: Page, report: Report, row: import("./cells.js").Cell[], within?: Span | null) => Place | null} */
export function placeOfRow(page, report, row, within = null) {
  const record = recordOf(report, row);
  return FINDERS[report.report]?.(record, {page, key: report.key, origin: originOf(page, record.input), within}) ??
    null;
}

/** @type {(page: Page, place: Place | null | undefined) => place is Place} */
export const isOnPage = (page, place) => !!place && (place.view === "calls" ? "flame" : place.view) in page.sections;

/** @type {(page: Page, place: Place | null | undefined, isBrief?: boolean) => HTMLElement | false} */
export const linkTo = (page, place, isBrief) => isOnPage(page, place) && element("button",
  {class: "link", "data-leads": place.view, title: isBrief && TITLES[place.view],
    "aria-label": isBrief && TITLES[place.view],
    onclick: () => page.go(place.view, place.values)}, isBrief ? "→" : `${TITLES[place.view]} →`);

/** @type {(page: Page, report: Report, within?: Span | null) => import("./table.js").TableOptions["lead"]} */
export const rowLinks = (page, report, within) =>
  report.report in FINDERS ? row => linkTo(page, placeOfRow(page, report, row, within), true) : undefined;
