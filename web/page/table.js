// A table that sorts and filters, for any view.
import {compareCells, exact, isNumeric, readable, valueOf} from "./cells.js";
import {element} from "./dom.js";
import {counted, formatCount} from "./units.js";

/** @typedef {import("./cells.js").Cell} Cell */
/** @typedef {import("./cells.js").Column} Column */
/** @typedef {{columns: Column[], rows: Cell[][], omitted?: number}} Table `omitted` counts rows that are not here */
/** @typedef {Table & {report: string, key: string, title: string, description: string}} Report */

/**
 * @typedef {object} TableOptions
 * @property {string} [sort] a column's name, with a minus before it for the greatest first
 * @property {string} [filter] part of any text in a row, in any case
 * @property {(sort: string) => void} [onSort]
 */

const ROWS_AT_ONCE = 200;

/** @type {(report: Report) => string} */
export const titleOf = report => report.key ? `${report.title} by ${report.key}` : report.title;

/** @type {(table: Table) => number[]} Those that say something, with the names first. */
function chooseColumns({columns, rows}) {
  const shown = [...columns.keys()].filter(index => {
    const {heading, kind} = columns[index];
    if (!heading || kind === "section") return false;
    return kind === "name" || rows.some(row => row[index] !== null && (row[index] !== 0 || kind === "number"));
  });
  return shown.sort((a, b) => Number(columns[b].kind === "name") - Number(columns[a].kind === "name"));
}

/** @type {(table: Table, rows: Cell[][]) => Map<string, Cell[][]>} by the title of their section */
function groupRows({columns}, rows) {
  const titling = [...columns.keys()].filter(index => columns[index].kind === "section" && columns[index].heading);
  const groups = new Map();
  for (const row of rows) {
    const title = titling.flatMap(index => valueOf(row[index]) ?? []).join(" · ");
    if (!groups.has(title)) groups.set(title, []);
    groups.get(title).push(row);
  }
  return groups;
}

/** @type {(names: [string, string]) => HTMLElement} */
function expandingName([short, whole]) {
  const button = element("button", {class: "whole", title: whole, "aria-expanded": "false"}, short);
  button.addEventListener("click", () => {
    const expand = button.getAttribute("aria-expanded") === "false";
    button.setAttribute("aria-expanded", String(expand));
    button.textContent = expand ? whole : short;
  });
  return button;
}

/** @type {(cell: Cell, column: Column) => HTMLElement} */
function makeCell(cell, column) {
  const node = element("td", {class: isNumeric(column) ? "figure" : column.kind, "data-column": column.name},
    Array.isArray(cell) ? expandingName(cell) : readable(cell, column));
  if (column.name === "severity" && cell === "warning") node.classList.add("warning");
  if (cell === null) node.classList.add("muted");
  else if (isNumeric(column)) node.title = exact(cell, column);
  if (column.kind === "share" && typeof cell === "number") {
    node.append(element("span", {class: "bar", style: `--share: ${Math.min(Math.abs(cell), 1) * 100}%`}));
  }
  return node;
}

/** @type {(column: Column, sort: string, onSort: (sort: string) => void) => HTMLElement} */
function makeHeading(column, sort, onSort) {
  const [up, down] = [column.name, `-${column.name}`];
  const cycle = isNumeric(column) ? [down, up, ""] : [up, down, ""];
  const order = sort === up ? "ascending" : sort === down ? "descending" : null;
  return element("th", {scope: "col", class: isNumeric(column) && "figure", "aria-sort": order},
    element("button", {"data-sort": column.name, onclick: () => onSort(cycle[(cycle.indexOf(sort) + 1) % 3])}, column.heading));
}

/** @type {(table: Table, rows: Cell[][], sort: string, limit: number) => HTMLElement} */
function makeBody(table, rows, sort, limit) {
  const shown = chooseColumns(table);
  const by = table.columns.findIndex(column => column.name === sort.replace(/^-/, ""));
  const groups = groupRows(table, rows);
  const body = element("tbody");
  // Every section gets its part of the limit, so that a long one hides none of the others.
  const each = rows.length <= limit ? limit : Math.ceil(limit / groups.size);
  for (const [title, members] of groups) {
    if (by >= 0) members.sort((a, b) => compareCells(a[by], b[by], sort.startsWith("-")));
    if (title || groups.size > 1) body.append(element("tr", {class: "section"}, element("th", {colspan: shown.length}, title || "All")));
    for (const row of members.slice(0, each)) {
      body.append(element("tr", {class: "row"}, ...shown.map(index => makeCell(row[index], table.columns[index]))));
    }
  }
  return body;
}

/** @type {(row: Cell[], columns: Column[], needle: string) => boolean} */
const matches = (row, columns, needle) => row.some((cell, index) => columns[index].heading &&
  (columns[index].kind === "number" || !isNumeric(columns[index])) && String(valueOf(cell) ?? "").toLowerCase().includes(needle));

/** @type {(table: Table, options?: TableOptions) => HTMLElement} */
export function makeTable(table, {sort = "", filter = "", onSort} = {}) {
  const root = element("div", {class: "table"});
  const rows = filter ? table.rows.filter(row => matches(row, table.columns, filter.toLowerCase())) : table.rows;
  let limit = ROWS_AT_ONCE;

  /** @param {string} chosen */
  function sortBy(chosen) {
    const name = (chosen || sort).replace(/^-/, "");
    sort = chosen;
    draw();
    for (const button of root.querySelectorAll("button")) if (button.dataset.sort === name) button.focus();
    onSort?.(sort);
  }

  function showAll() {
    limit = Infinity;
    draw();
  }

  function draw() {
    const headings = chooseColumns(table).map(index => makeHeading(table.columns[index], sort, sortBy));
    const body = makeBody(table, rows, sort, limit);
    root.replaceChildren(element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body));
    if (filter && !rows.length) root.append(element("p", {class: "muted"}, "No row matches."));
    if (body.querySelectorAll(".row").length < rows.length) {
      root.append(element("p", {}, element("button", {class: "all", onclick: showAll}, `Show all ${formatCount(rows.length)}`)));
    }
  }

  draw();
  return root;
}

/** @type {(report: Report) => HTMLElement | null} what a table that was cut short says of itself */
export function omissionNotice({omitted, report, key}) {
  if (!omitted) return null;
  return element("p", {class: "notice omitted"},
    `To stay small, the page leaves out the last ${counted(omitted, "row")}, so sorting and filtering miss them. For all: `,
    element("code", {}, `sonde report -r ${report}${key && ` --by ${key}`} --top 0`));
}
