// The sums of the selected range and tracks, for the panel under the lanes: of slices, or of one sampled event.
import {amountCell, shareCell} from "../charts/parts.js";
import {element} from "../dom.js";
import {exactly} from "../matching.js";
import {linkTo} from "../places.js";
import {caveatsOf} from "../stacks/chooser.js";
import {openStacks} from "../stacks/source.js";
import {isFunction, makeTree, sumFunctions, wholeName} from "../stacks/tree.js";
import {formatCount, formatDuration} from "../units.js";
import {shortName} from "./names.js";
import {MOST_ROWS, duration, remainder, swatch} from "./panel.js";
import {formatMoment} from "./ruler.js";
import {lengthOf} from "./scene.js";
import {trackChoice} from "./track_choice.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("./controller.js").Controller} Controller */

/** @type {(headings: [string, string][], rows: HTMLElement[], count: number) => HTMLElement} */
const table = (headings, rows, count) => element("section", {class: "sum"},
  count === 0 ? element("p", {class: "muted"}, "Nothing in this selection.") : element("table", {},
    element("thead", {}, element("tr", {}, ...headings.map(([text, kind]) => element("th", {class: kind}, text)))),
    element("tbody", {}, ...rows)),
  remainder(count, "name"));

/** @type {(controller: Controller, label: string, name: string) => HTMLElement} */
const nameCell = (controller, label, name) => element("td", {}, swatch(name),
  element("button", {class: "link", title: name, onclick: () => controller.search(exactly(name))}, label));

/** A host and a device work at once, so each side's shares add up by themselves.
 * @type {(controller: Controller, sum: import("./types.js").Sum) => Child[][]} */
function sliceTable(controller, {rows, approximate}) {
  /** @type {Record<string, number>} */
  const all = {};
  for (const {side, self} of rows) all[side] = (all[side] ?? 0) + self;
  const hasSides = Object.keys(all).length > 1;
  const made = rows.slice(0, MOST_ROWS).map(({name, side, count, total, self}) => element("tr", {"data-side": side},
    nameCell(controller, shortName(name), name), element("td", {class: "wide"}, formatCount(count)),
    element("td", {class: "wide"}, duration(total)),
    element("td", {}, duration(self)), shareCell(self, all[side]), hasSides && element("td", {class: "muted"}, side)));
  /** @type {[string, string][]} */
  const headings = [["Name", ""], ["Count", "wide"], ["Total", "wide"], ["Self", ""],
    [hasSides ? "Of side" : "Share", ""], ["Side", ""]];
  return [[approximate && element("span", {class: "approximate"}, "Approximate: this file has merged some of them")],
    [table(headings.slice(0, hasSides ? undefined : -1), made, rows.length)]];
}

/** @type {(controller: Controller, weighed: import("../stacks/types.js").Weighed) => Child[][]} */
function functionTable(controller, weighed) {
  const [root] = makeTree(weighed, false), sums = sumFunctions(root), [all] = root.totals, {unit} = weighed.metric;
  const made = sums.slice(0, MOST_ROWS).map(({key, self, total}) => element("tr", {},
    isFunction(key) ? nameCell(controller, key.label, wholeName(key))
    : element("td", {}, key.kind === "root" ? `${key.label} (no stack)` : key.label),
    amountCell(self, unit, "wide"), shareCell(self, all), amountCell(total, unit, "wide"), shareCell(total, all)));
  const caveats = caveatsOf(weighed);
  return [[caveats && element("span", {class: "approximate", title: caveats}, "Approximate")],
    [table([["Function", ""], ["", "wide"], ["Self", ""], ["", "wide"], ["Total", ""]], made, sums.length)]];
}

/** @type {(gap: import("./neighbours.js").Gap, controller: Controller) => HTMLElement} */
function gapEnds({before, after}, controller) {
  const [first, second] = [before, after].map(mark =>
    element("button", {class: "link", onclick: () => controller.goTo(() => mark)}, shortName(mark.name)));
  return element("span", {class: "muted gap"}, "between ", first, " and ", second);
}

/** @type {(controller: Controller, gap?: import("./neighbours.js").Gap) => Promise<Child[][]>} head and body */
export async function selectionDetails(controller, gap) {
  const {page, source, scene: {layout, range, origins}} = controller;
  const tracks = layout.groups.flatMap(group => group.tracks);
  const stacks = tracks.some(track => track.sampled || track.states) ? await openStacks(page) : undefined;
  // The slices' own table has the host's and the devices' time.
  const metrics =
    stacks?.graphs.metrics.filter(({name, activity}) => activity && name !== "host" && name !== "device") ?? [];
  const hasSlices = tracks.some(track => !track.sampled && !track.states && !track.stacks);
  const choices = [...metrics.map(({name, words}) => [name, words]),
    ...hasSlices || tracks.some(track => track.states) ? [["slices", hasSlices ? "Slices" : "States"]] : []];
  const chosen = choices.find(([name]) => name === page.recall("sum"))?.[0] ?? (hasSlices ? "slices" : choices[0]?.[0]);
  const metric = metrics.find(({name}) => name === chosen);
  const [remarks, body] = stacks && metric ? functionTable(controller, await stacks.weigh(metric, {range, origins}))
    : sliceTable(controller, await source.sum(range?.from ?? 0, range?.until ?? layout.end, origins));
  const menu = element("select", {name: "sum", "aria-label": "What to sum", hidden: choices.length < 2, onchange() {
    page.remember({sum: menu.value});
    controller.select({});
  }}, ...choices.map(([name, words]) => element("option", {value: name, selected: name === chosen}, words)));
  /** @type {Record<string, string>} */
  const values = metric ? {metric: metric.name} : {};
  return [[
    element("h2", {}, !range ? "The whole run" : gap ? `A gap of ${formatDuration(lengthOf(range))}`
    : `${formatDuration(lengthOf(range))} selected`),
    gap ? gapEnds(gap, controller)
    : range && element("span", {class: "muted wide"}, `${formatMoment(range.from)} to ${formatMoment(range.until)}`),
    menu, trackChoice(layout, origins, choice => controller.select({origins: choice})), ...remarks,
    linkTo(page, {view: "flame", values}), linkTo(page, {view: "calls", values}),
  ], body];
}
