// What the panel under the lanes holds: a slice's details, or the sum of a range.
import {colourOf} from "../colours.js";
import {element} from "../dom.js";
import {counted, formatCount, formatDuration, formatShare} from "../units.js";
import {groupTitle, trackTitle} from "./lanes.js";
import {shortName} from "./names.js";
import {formatMoment} from "./ruler.js";
import {lengthOf} from "./scene.js";

/** @typedef {import("./types.js").Place} Place */
/** @typedef {import("./types.js").Layout} Layout */
/** @typedef {import("./types.js").Details} Details */
/** @typedef {import("../dom.js").Child} Child */

const MOST_ROWS = 200;

/** @type {(name: string) => HTMLElement} */
function swatch(name) {
  const box = element("span", {class: "swatch"});
  box.style.background = colourOf(name);
  return box;
}

/** @type {(nanoseconds: number) => HTMLElement} */
const duration = nanoseconds =>
  element("data", {value: nanoseconds, title: `${formatCount(nanoseconds)} ns`}, formatDuration(nanoseconds));

/** @type {(terms: [string, Child][]) => HTMLElement} */
const termList = terms =>
  element("dl", {}, ...terms.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]));

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const part = (title, ...children) =>
  element("section", {"data-part": title.toLowerCase()}, element("h3", {}, title), ...children);

/** @type {(count: number, noun: string) => Child} */
const remainder = (count, noun) =>
  count > MOST_ROWS && element("p", {class: "muted"}, `And ${counted(count - MOST_ROWS, `more ${noun}`)}.`);

/** @type {(layout: Layout, slice: Place & Details) => HTMLElement} */
function figures(layout, slice) {
  /** @type {[string, Child][]} */
  const terms = [["Start", element("data", {value: slice.start}, formatMoment(slice.start))]];
  if (slice.duration > 0) terms.push(["Duration", duration(slice.duration)], ["Self time", duration(slice.self)]);
  if (slice.class) terms.push(["Class", slice.class]);
  terms.push(["Track", trackTitle(layout, slice.track)]);
  if (shortName(slice.name) !== slice.name) terms.push(["Full name", element("code", {}, slice.name)]);
  return part("Figures", termList(terms));
}

/** @type {(layout: Layout, flows: Details["flows"], onFollow: (place: Place) => void) => HTMLElement} */
function flowList(layout, flows, onFollow) {
  return part("Flows", termList(flows.slice(0, MOST_ROWS).map(({kind, outgoing, other}) => [
    `${kind} ${outgoing ? "to" : "from"}`,
    element("button", {class: "link", title: trackTitle(layout, other.track), onclick: () => onFollow(other)},
      shortName(other.name)),
  ])), remainder(flows.length, "flow"));
}

/** @type {(layout: Layout, slice: Place & Details, onFollow: (place: Place) => void) => Child[][]} head and body */
export function sliceDetails(layout, slice, onFollow) {
  const leftOut = slice.argumentsLeftOut && element("p", {class: "muted"},
    "Left out to keep this file small. ", element("code", {}, "sonde view"), " has them.");
  return [
    [swatch(slice.name), element("h2", {}, shortName(slice.name))],
    [
      figures(layout, slice),
      (slice.arguments.length > 0 || leftOut) && part("Arguments", termList(slice.arguments), leftOut),
      slice.flows.length > 0 && flowList(layout, slice.flows, onFollow),
    ],
  ];
}

/** @type {(sum: import("./types.js").Sum, onSearch: (name: string) => void) => HTMLElement} */
function sumTable(sum, onSearch) {
  const allSelf = sum.rows.reduce((total, row) => total + row.self, 0);
  /** @type {(self: number) => HTMLElement} */
  const shareCell = self => {
    const cell = element("td", {class: "share"}, allSelf > 0 && formatShare(self / allSelf));
    cell.style.setProperty("--share", `${100 * self / (allSelf || 1)}%`);
    return cell;
  };
  const headings = ["Name", "Count", "Total", "Self", "Share of self"];
  return element("table", {},
    element("thead", {}, element("tr", {}, ...headings.map(heading => element("th", {}, heading)))),
    element("tbody", {}, ...sum.rows.slice(0, MOST_ROWS).map(row => element("tr", {},
      element("td", {}, swatch(row.name),
        element("button", {class: "link", title: row.name, onclick: () => onSearch(row.name)}, shortName(row.name))),
      element("td", {}, formatCount(row.count)),
      element("td", {}, duration(row.total)),
      element("td", {}, duration(row.self)),
      shareCell(row.self)))));
}

/**
 * @param {Layout} layout
 * @param {{range: import("./scene.js").Span, group: number, sum: import("./types.js").Sum}} summed group -1 is all
 * @param {(group: number) => void} onGroup
 * @param {(name: string) => void} onSearch
 * @returns {Child[][]} head and body
 */
export function rangeDetails(layout, {range, group, sum}, onGroup, onSearch) {
  const choice = element("select", {"aria-label": "Tracks to sum", onchange: event => onGroup(Number(event.target.value))},
    element("option", {value: -1}, "All tracks"),
    ...layout.groups.map((each, index) => each.tracks.length > 0 &&
      element("option", {value: index, selected: index === group}, groupTitle(each))));
  return [
    [
      element("h2", {}, `${formatDuration(lengthOf(range))} selected`),
      element("span", {class: "muted"}, `${formatMoment(range.from)} to ${formatMoment(range.until)}`),
      choice,
      sum.approximate && element("span", {class: "approximate"}, "Approximate: this file has merged some of them"),
    ],
    [element("section", {class: "sum"},
      sum.rows.length > 0 ? sumTable(sum, onSearch) : element("p", {class: "muted"}, "No slices in this range."),
      remainder(sum.rows.length, "name"))],
  ];
}
