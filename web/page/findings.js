// A finding, with its own figures and the ways to its cause.
import {placeOfPrediction} from "./devices/gains.js";
import {element} from "./dom.js";
import {isOnPage, linkTo, longestPause, onTimeline, originOf, placeOfRow, placeOfSpan, rowLinks} from "./places.js";
import {findReport, goToReport} from "./reports.js";
import {makeTable, recordOf, titleOf} from "./table.js";
import {counted} from "./units.js";

/** @typedef {import("./table.js").Report} Report */
/** @typedef {import("./types.js").Page} Page */
/** @typedef {import("./selection.js").Span} Span */

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {boolean} alarm
 * @property {string} text
 * @property {string[]} arguments of `sonde report`
 * @property {string[]} whatIf those of `sonde what-if`
 * @property {Report[]} [tables] what the arguments give, where the page's reports have other figures
 */

/** Where findings lead besides, and the report for those that name none. */
const LEADS = [
  {codes: /^(memory_|no_leaks|leaks|out_of_memory)/, view: "memory", report: "memory"},
  {codes: /cycles$|chain/, view: "cycles", report: "cycles"},
  {codes: /^(hottest_code|sampled_time|few_samples)$/, view: "flame", report: "hot"},
  {codes: /^(elapsed_time|busiest_thread|idle_processors)$/, report: "threads"},
  {codes: /^janky_frames$/, report: "frames"},
  {codes: /^(device_busy|cores_busy|end_to_end)$|communication$/, report: "devices"},
  {codes: /^(heaviest_work|moving_data)$/, report: "work"},
  {codes: /^longest_slice$/, report: "slices"},
  {codes: /straggler$/, view: "devices", report: "ranks"},
  {codes: /^(peak_share|what_if)$/, view: "devices"},
  {codes: /step/, view: "devices", report: "steps"},
];
const ABOUT_GAPS = /^(idle|host_bound|launch_bound|launch_latency|blocking_syncs|kernel_gaps|input_bound)/;

/** @type {(text: string, onclick: () => void) => HTMLElement} */
export const link = (text, onclick) => element("button", {class: "link", onclick}, `${text} →`);

/** @type {(finding: Finding, option: string) => string | null} */
function argument({arguments: words}, option) {
  return words.includes(option) ? words[words.indexOf(option) + 1] : null;
}

/** @type {(finding: Finding, page: Page) => Span | null} the part of the timeline that it is about */
function partOf(finding, page) {
  const steps = findReport(page.sections.reports ?? [], "steps", null), number = argument(finding, "--step");
  const step = steps?.rows.map(row => recordOf(steps, row)).find(row => String(row.step) === number);
  if (step) {
    const from = originOf(page, step.input) + step.start_ns;
    return {from, until: from + step.duration_ns};
  }
  const [from, until] = ["--from",
    "--until"].map(option => originOf(page) + parseInt(argument(finding, option) ?? "") * 1000);
  return from || until ? {from: from || 0, until: until || Math.max(...(page.inputs ?? []).map(input => input.end))}
    : null;
}

/** @type {(finding: Finding, page: Page) => Report | undefined} that its figures come from */
function reportOf(finding, page) {
  const named = argument(finding, "-r")?.split(",")[0];
  const name = named ?? LEADS.find(each => each.codes.test(finding.code))?.report ?? null;
  // A finding that names no report speaks of the summary's own table, often of its first row.
  /** @type {Report[]} */
  const tables = named ? []
    : page.sections.overview.tables.filter((/** @type {Report} */ table) => table.report === name);
  const own = tables.find(table => table.rows[0] && finding.text.includes(recordOf(table, table.rows[0]).name)) ??
    tables[0];
  return findReport(page.sections.reports ?? [], name, own?.key ?? argument(finding, "--by"));
}

/** @type {(finding: Finding, page: Page, within: Span | null) => import("./places.js").Place | null} */
function placeOf(finding, page, within) {
  const pause = ABOUT_GAPS.test(finding.code) && longestPause({}, {page, key: "", origin: 0, within});
  if (pause) return pause;
  if (within) return placeOfSpan(within);
  const report = finding.tables?.[0] ?? reportOf(finding, page);
  const place = report?.rows[0] && placeOfRow(page, report, report.rows[0]);
  return isOnPage(page, place) ? place : report ? onTimeline() : null;
}

/** @type {(finding: Finding, tables: Report[], page: Page, within: Span | null) => HTMLElement} */
function evidence({arguments: words}, tables, page, within) {
  const quoted = words.map(word => /^[\w,.-]+$/.test(word) ? word : `'${word}'`);
  return element("details", {class: "evidence"}, element("summary", {}, tables.map(titleOf).join(" and ")),
    ...tables.flatMap(table =>
      [makeTable(table, {whole: table.omitted ? null : undefined, lead: rowLinks(page, table, within)}),
        !!table.omitted && element("p", {class: "muted"}, `And ${counted(table.omitted, "more row")}.`)]),
    element("code", {class: "muted"}, `sonde report ${quoted.join(" ")} INPUT`));
}

/** @type {(finding: Finding, page: Page) => HTMLElement} */
export function makeFinding(finding, page) {
  const within = partOf(finding, page), place = placeOf(finding, page, within);
  const report = !finding.tables && reportOf(finding, page);
  const view = LEADS.find(each => each.codes.test(finding.code))?.view;
  const predicts = page.served && finding.whatIf.length > 0;
  return element("li", {class: finding.alarm && "alarm", "data-code": finding.code},
    element("span", {class: "mark", role: "img", "aria-label": finding.alarm ? "Alarm" : "Finding"},
      finding.alarm && "!"),
    element("p", {}, finding.text),
    element("div", {class: "leads"},
      linkTo(page, predicts ? placeOfPrediction(finding.whatIf) : place),
      view && view !== place?.view && linkTo(page, {view, values: {}}),
      argument(finding, "-r") === "notes" && page.sections.notes && link("Notes", () => page.go("notes")),
      report && link(titleOf(report), () => goToReport(page, report))),
    finding.tables && evidence(finding, finding.tables, page, within));
}
