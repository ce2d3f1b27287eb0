// A slice's details, for the panel under the lanes.
import {colourOf} from "../colours.js";
import {element} from "../dom.js";
import {linkTo} from "../places.js";
import {counted, formatCount, formatDuration} from "../units.js";
import {PATH_FLOW, orderFlows} from "./flows.js";
import {trackTitle} from "./lanes.js";
import {shortName} from "./names.js";
import {formatMoment} from "./ruler.js";

/** @typedef {import("./types.js").Place} Place */
/** @typedef {import("./types.js").Layout} Layout */
/** @typedef {import("./types.js").Details} Details */
/** @typedef {import("../dom.js").Child} Child */

export const MOST_ROWS = 200;

/** @type {(name: string) => HTMLElement} */
export function swatch(name) {
  const box = element("span", {class: "swatch"});
  box.style.background = colourOf(name);
  return box;
}

/** @type {(nanoseconds: number) => HTMLElement} */
export const duration = nanoseconds =>
  element("data", {value: nanoseconds, title: `${formatCount(nanoseconds)} ns`}, formatDuration(nanoseconds));

/** @type {(terms: [string, Child][]) => HTMLElement} */
const termList = terms =>
  element("dl", {}, ...terms.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]));

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const part = (title, ...children) =>
  element("section", {"data-part": title.toLowerCase()}, element("h3", {}, title), ...children);

/** @type {(count: number, noun: string) => Child} */
export const remainder = (count, noun) =>
  count > MOST_ROWS && element("p", {class: "muted"}, `And ${counted(count - MOST_ROWS, `more ${noun}`)}.`);

/** @type {(layout: Layout, slice: Place & Details, isCall: boolean) => HTMLElement} */
function figures(layout, slice, isCall) {
  /** @type {[string, Child][]} */
  const terms = [["Start", element("data", {value: slice.start}, formatMoment(slice.start))]];
  if (slice.duration > 0) terms.push(["Duration", duration(slice.duration)], ["Self time", duration(slice.self)]);
  if (isCall) terms.push(["Timing", "estimated from samples"]);
  else if (slice.class) terms.push(["Class", slice.class]);
  terms.push(["Track", trackTitle(layout, slice.track)]);
  if (shortName(slice.name) !== slice.name) terms.push(["Full name", element("code", {}, slice.name)]);
  return part("Figures", termList(terms));
}

/** @type {(slice: Place, flow: Details["flows"][0]) => string} which tells apart those of one name */
function distanceOf(slice, {outgoing, other}) {
  const [first, second] = outgoing ? [slice, other] : [other, slice], gap = second.start - first.start - first.duration;
  if (gap < 0) return "overlaps it";
  return outgoing ? `starts ${formatDuration(gap)} after` : `ended ${formatDuration(gap)} before`;
}

/** @type {(layout: Layout, slice: Place & Details, onFollow: (place: Place) => void) => HTMLElement} */
function flowList(layout, slice, onFollow) {
  const flows = orderFlows(slice.flows);
  return part("Flows", termList(flows.slice(0, MOST_ROWS).map(flow => [
    `${flow.kind} ${flow.outgoing ? "to" : "from"}`,
    element("span", {},
      element("button", {class: "link", onclick: () => onFollow(flow.other)}, shortName(flow.other.name)),
      flow.onPath && flow.kind !== PATH_FLOW && element("strong", {class: "on-path"}, PATH_FLOW),
      element("small", {class: "muted"},
        `${trackTitle(layout, flow.other.track).split(" / ").at(-1)}, ${distanceOf(slice, flow)}`)),
  ])), remainder(flows.length, "flow"));
}

/** @type {(page: import("../types.js").Page, layout: Layout, slice: Place & Details, onFollow: (place: Place) => void)
 *   =>
 *   Child[][]} head and body */
export function sliceDetails(page, layout, slice, onFollow) {
  const track = layout.groups.flatMap(group => group.tracks).find(({id}) => id === slice.track);
  const leftOut = slice.argumentsLeftOut && element("p", {class: "muted"},
    "Left out to keep this file small. ", element("code", {}, "sonde view"), " has them.");
  const metric = new Map(slice.arguments).get("event") ?? null;
  return [
    [swatch(slice.name), element("h2", {}, shortName(slice.name)),
      !!(track?.sampled || track?.stacks) && linkTo(page, {view: "calls", values: {function: slice.name, metric}})],
    [
      figures(layout, slice, !!track?.stacks),
      (slice.arguments.length > 0 || leftOut) && part("Arguments", termList(slice.arguments), leftOut),
      slice.flows.length > 0 && flowList(layout, slice, onFollow),
    ],
  ];
}
