// Every report that has rows, by each of its keys.
import {element} from "./dom.js";
import {rowLinks} from "./places.js";
import {makeTable, omissionNotice} from "./table.js";

/** @typedef {import("./table.js").Report} Report */
/** @typedef {import("./types.js").Page} Page */

/** @type {(reports: Report[], name: string | null, key: string | null) => Report | undefined} else by its first key */
export function findReport(reports, name, key) {
  const named = reports.filter(each => each.report === name);
  return named.find(each => each.key === key) ?? named[0];
}

/** @type {(page: Page, report: Report) => void} */
export function goToReport(page, {report, key}) {
  page.go("reports", {report, by: key || null, sort: null, filter: null});
}

/** @type {(report: Report) => Report} with those that the terminal leaves out, such as each NX counter */
function withEveryColumn(report) {
  const columns = report.columns.map(column =>
    column.heading || column.name === "input" ? column : {...column, heading: column.name});
  return {...report, columns};
}

/** @type {(root: HTMLElement, reports: Report[], page: Page) => () => void} */
function mount(root, reports, page) {
  const firsts = reports.filter(each => findReport(reports, each.report, null) === each);
  const links = firsts.map(each =>
    element("button", {"data-report": each.report, onclick: () => goToReport(page, each)}, each.title));
  const [heading, keys, notice] = [element("header"), element("div", {class: "toolbar keys"}), element("div")];
  const card = element("div", {class: "card", "data-scrolls": true});
  const filter = element("input",
    {type: "search", placeholder: "Filter rows ( / )", "aria-label": "Filter rows", oninput() {
      page.remember({filter: filter.value || null});
      drawTable();
    }});
  const everyColumn = element("button", {id: "every-column", onclick() {
    page.remember({columns: page.recall("columns") ? null : "all"});
    drawTable();
  }}, "All columns");
  root.append(element("nav", {"aria-label": "Reports"}, ...links),
    element("article", {}, heading, element("div", {class: "toolbar"}, keys, everyColumn, filter), notice, card));

  /** @type {Report | undefined} the first that the summary chose and had to cut short */
  const summarised = page.sections.overview?.tables.find((/** @type {Report} */ table) => table.omitted);
  // `info` comes first, but says least.
  const opening = (summarised && findReport(reports, summarised.report, summarised.key)) ?? firsts[1] ?? firsts[0];
  const current = () => findReport(reports, page.recall("report"), page.recall("by")) ?? opening;

  function drawTable() {
    const wide = page.recall("columns") !== null;
    everyColumn.setAttribute("aria-pressed", String(wide));
    card.replaceChildren(makeTable(wide ? withEveryColumn(current()) : current(), {
      sort: page.recall("sort") ?? "",
      filter: filter.value,
      onSort: sort => page.remember({sort: sort || null}),
      lead: rowLinks(page, current()),
    }), current().remark && element("p", {class: "muted remark"}, current().remark));
  }

  /** @param {Report} shown */
  function drawKeys(shown) {
    const hadFocus = keys.contains(document.activeElement);
    const choices = reports.filter(each => each.report === shown.report && each.key);
    const buttons = choices.map(each => element("button",
      {"data-key": each.key, "aria-pressed": String(each === shown),
        onclick: () => page.go("reports", {report: each.report, by: each.key})},
      each.key));
    keys.replaceChildren(element("span", {class: "muted"}, choices.length > 0 && "By"), ...buttons);
    if (hadFocus) buttons[choices.indexOf(shown)]?.focus();
  }

  function refresh() {
    const shown = current();
    for (const link of links) link.setAttribute("aria-current", String(link.dataset.report === shown.report));
    heading.replaceChildren(element("h1", {}, shown.title),
      element("p", {class: "muted"}, shown.description.replace(/^./, letter => letter.toUpperCase())));
    drawKeys(shown);
    notice.replaceChildren(omissionNotice(shown) ?? "");
    notice.hidden = !shown.omitted;
    filter.value = page.recall("filter") ?? "";
    drawTable();
  }

  refresh();
  return refresh;
}

/** @type {import("./types.js").View} */
export const reportsView = {name: "reports", title: "Reports", mount};
