// The summary: headline figures, findings, and the first rows of the reports that fit.
import {element} from "./dom.js";
import {link, makeFinding} from "./findings.js";
import {rowLinks} from "./places.js";
import {findReport, goToReport} from "./reports.js";
import {makeTable, titleOf} from "./table.js";
import {counted} from "./units.js";

/** @typedef {import("./table.js").Report} Report */
/** @typedef {import("./types.js").Page} Page */
/** @typedef {{label: string, value: string, subject: string}} Figure */

/**
 * @typedef {object} Overview
 * @property {number} inputs
 * @property {string} [input] with its format, when there is only one
 * @property {string} [format]
 * @property {Figure[]} figures
 * @property {import("./findings.js").Finding[]} findings
 * @property {number} omitted findings
 * @property {Report[]} tables
 */

/** @type {(figure: Figure) => HTMLElement} */
const makeFigure = ({label, value, subject}) => element("div", {class: "card"},
  element("dt", {}, label), element("dd", {}, value),
  subject && element("dd", {class: "subject", title: subject}, subject));

/** @type {(table: Report, whole?: Report) => Report | null} The summary adds up the rows of `cycles` in its own way. */
const sameRows = (table, whole) => whole?.key === table.key && table.report !== "cycles" ? whole : null;

/** @type {(table: Report, page: Page) => HTMLElement} */
function makeCard(table, page) {
  const whole = findReport(page.sections.reports ?? [], table.report, table.key);
  const more = table.omitted ? counted(table.omitted, "more row") : "";
  return element("section", {class: "card summary"},
    element("header", {}, element("h2", {}, titleOf(table)),
      whole ? link(more || "Report", () => goToReport(page, whole)) : more),
    makeTable(table, {whole: table.omitted ? sameRows(table, whole) : undefined, lead: rowLinks(page, table)}));
}

/** @type {(overview: Overview, page: Page) => HTMLElement} */
const makeSheet = ({inputs, input, format, figures, findings, omitted, tables}, page) => element("div",
  {class: "sheet"},
  element("h1", {}, input?.split("/").at(-1) || counted(inputs, "input"), element("small", {class: "muted"}, format)),
  figures.length > 0 && element("dl", {class: "figures"}, ...figures.map(makeFigure)),
  findings.length > 0 && element("ul", {class: "card findings"}, ...findings.map(each => makeFinding(each, page))),
  omitted > 0 && element("p", {class: "notice"}, `sonde report has ${counted(omitted, "more finding")}.`),
  ...tables.map(table => makeCard(table, page)));

/** @type {import("./types.js").View} */
export const overviewView = {
  name: "overview",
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
