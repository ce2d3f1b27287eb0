// The summary: headline figures, findings, and the first rows of the reports that fit.
import {element} from "./dom.js";
import {findReport, goToReport} from "./reports.js";
import {makeTable, titleOf} from "./table.js";
import {counted} from "./units.js";

/** @typedef {import("./table.js").Report} Report */
/** @typedef {import("./types.js").Page} Page */
/** @typedef {{code: string, alarm: boolean, text: string, arguments: string[]}} Finding with those of `sonde report` */
/** @typedef {{label: string, value: string, subject: string}} Figure */

/**
 * @typedef {object} Overview
 * @property {number} inputs
 * @property {string} [input] with its format, when there is only one
 * @property {string} [format]
 * @property {Figure[]} figures
 * @property {Finding[]} findings
 * @property {number} omitted findings
 * @property {Report[]} tables
 */

/** Where findings that name no report lead: to a view if the page has it, or else to a report. */
const LEADS = [
  {codes: /^(memory_|no_leaks)/, view: "memory", title: "Memory", report: "memory"},
  {codes: /cycles$|chain/, view: "cycles", title: "Cycles", report: "cycles"},
  {codes: /^(hottest_code|sampled_time|few_samples)$/, view: "flame", title: "Flame graph", report: "hot"},
  {codes: /^elapsed_time$/, view: "timeline", title: "Timeline", report: "threads"},
  {codes: /^(device_busy|cores_busy|end_to_end)$/, view: "timeline", title: "Timeline", report: "devices"},
  {codes: /^(heaviest_work|moving_data)$/, report: "work"},
  {codes: /communication$/, report: "devices"},
  {codes: /^longest_slice$/, report: "slices"},
  {codes: /straggler$/, report: "ranks"},
  {codes: /step/, report: "steps"},
];

/** @type {(text: string, onclick: () => void) => HTMLElement} */
const link = (text, onclick) => element("button", {class: "link", onclick}, `${text} →`);

/** @type {(finding: Finding, option: string) => string | null} */
function argument({arguments: words}, option) {
  return words.includes(option) ? words[words.indexOf(option) + 1] : null;
}

/** @type {(finding: Finding, page: Page) => HTMLElement | undefined} */
function leadFrom(finding, page) {
  const name = argument(finding, "-r")?.split(",")[0];
  if (name === "notes" && page.sections.notes) return link("Notes", () => page.go("notes"));
  const lead = name ? undefined : LEADS.find(each => each.codes.test(finding.code));
  const view = lead?.view;
  if (view && view in page.sections) return link(lead.title, () => page.go(view));
  // A finding that names no report speaks of the summary's own table.
  const own = lead && findReport(page.sections.overview.tables, lead.report, null);
  const report = findReport(page.sections.reports ?? [], name ?? lead?.report ?? null, own?.key ?? argument(finding, "--by"));
  return report && link(titleOf(report), () => goToReport(page, report));
}

/** @type {(finding: Finding, page: Page) => HTMLElement | false} for a finding about a stretch of time */
function leadToWindow(finding, page) {
  const [from, until] = ["--from", "--until"].map(option => parseInt(argument(finding, option) ?? "") * 1000);
  const info = findReport(page.sections.reports ?? [], "info", null);
  // Each of several inputs has its own times.
  if (!(from || until) || !page.sections.timeline || info?.rows.length !== 1) return false;
  const span = info.rows[0][info.columns.findIndex(column => column.name === "span_ns")];
  return link("Timeline", () => page.go("timeline", {window: `${from || 0}_${until || span}`}));
}

/** @type {(finding: Finding) => HTMLElement | false} The page's reports are of the whole run, and some findings of a part. */
function commandForPart({arguments: words}) {
  const quoted = words.map(word => /^[\w,.-]+$/.test(word) ? word : `'${word}'`);
  return words.some(word => word.startsWith("--") && word !== "--by") &&
    element("small", {class: "muted"}, "For this part alone: ", element("code", {}, `sonde report ${quoted.join(" ")} INPUT`));
}

/** @type {(finding: Finding, page: Page) => HTMLElement} */
const makeFinding = (finding, page) => element("li", {class: finding.alarm && "alarm", "data-code": finding.code},
  element("span", {class: "mark", role: "img", "aria-label": finding.alarm ? "Alarm" : "Finding"}, finding.alarm && "!"),
  element("div", {}, element("p", {}, finding.text), commandForPart(finding)),
  leadToWindow(finding, page),
  leadFrom(finding, page));

/** @type {(figure: Figure) => HTMLElement} */
const makeFigure = ({label, value, subject}) => element("div", {class: "card"},
  element("dt", {}, label), element("dd", {}, value), subject && element("dd", {class: "subject", title: subject}, subject));

/** @type {(table: Report, page: Page) => HTMLElement} */
function makeCard(table, page) {
  const whole = findReport(page.sections.reports ?? [], table.report, table.key);
  const more = table.omitted ? counted(table.omitted, "more row") : "";
  return element("section", {class: "card summary"},
    element("header", {}, element("h2", {}, titleOf(table)),
      whole ? link(more || "Report", () => goToReport(page, whole)) : more),
    makeTable(table));
}

/** @type {(overview: Overview, page: Page) => HTMLElement} */
const makeSheet = ({inputs, input, format, figures, findings, omitted, tables}, page) => element("div", {class: "sheet"},
  element("h1", {}, input?.split("/").at(-1) || counted(inputs, "input"), element("small", {class: "muted"}, format)),
  figures.length > 0 && element("dl", {class: "figures"}, ...figures.map(makeFigure)),
  findings.length > 0 && element("ul", {class: "card findings"}, ...findings.map(each => makeFinding(each, page))),
  omitted > 0 && element("p", {class: "notice"}, `sonde report has ${counted(omitted, "more finding")}.`),
  ...tables.map(table => makeCard(table, page)));

/** @type {import("./types.js").View} */
export const overviewView = {
  section: "overview",
  title: "Overview",
  mount(root, overview, page) {
    // A served page's sections arrive one by one, and each gives findings more to lead to.
    let known = 0;
    function refresh() {
      const count = Object.keys(page.sections).length;
      if (count !== known) root.replaceChildren(makeSheet(overview, page));
      known = count;
    }
    refresh();
    return refresh;
  },
};
