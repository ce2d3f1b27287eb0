// A table that sorts and filters, for any view.
import {compareCells, exact, isNumeric, readable, valueOf} from "./cells.js";
import {element} from "./dom.js";
import {nameMatches, parseQuery} from "./matching.js";
import {counted, formatCount} from "./units.js";

/** @typedef {import("./cells.js").Cell} Cell */
/** @typedef {import("./cells.js").Column} Column */
/** @typedef {{columns: Column[], rows: Cell[][], omitted?: number}} Table `omitted` counts rows that are not here */
/** @typedef {Table & {report: string, key: string, title: string, description: string, remark: string}} Report */

/**
 * @typedef {object} TableOptions
 * @property {string} [sort] a column's name, with a minus before it for the greatest first
 * @property {string} [filter] part of any text in a row, in any case
 * @property {(sort: string) => void} [onSort]
 * @property {Table | null} [whole] where the table is only its leading rows: the one to sort, or null if there is none
 * @property {(row: Cell[]) => import("./dom.js").Child} [lead] a link to end a row with
 */

const ROWS_AT_ONCE = 200, LEADING_ROWS = 10, DEEPEST_INDENT = 40, NARROW = 760;

/** @type {(table: Table, row: Cell[]) => Record<string, any>} its whole values, by column */
export const recordOf = ({columns}, row) =>
  Object.fromEntries(columns.map(({name}, index) => [name, valueOf(row[index])]));

/** @type {(report: Report) => string} */
export const titleOf = report => report.key ? `${report.title} by ${report.key}` : report.title;

/** @type {(table: Table) => number[]} Those that say something, with the names first. */
function chooseColumns({columns, rows}) {
  const shown = [...columns.keys()].filter(index => {
    const {heading, kind} = columns[index];
    if (!heading || kind === "section") return false;
    return kind === "name" || rows.some(row => row[index] !== null && (row[index] !== 0 || kind === "number"));
  });
  const isCramped = innerWidth <= NARROW && shown.some(index => columns[index].kind === "name");
  /** @type {(column: Column) => number} A narrow screen has room for little more than a name and a figure or two. */
  const rank = ({kind}) => kind === "name" ? 0 : !isCramped || ["time", "share", "bytes"].includes(kind) ? 1 : 2;
  return shown.sort((a, b) => rank(columns[a]) - rank(columns[b]));
}

/** @type {(table: Table, rows: Cell[][]) => Map<string, Cell[][]>} by the title of their section */
function groupRows({columns}, rows) {
  const titling = [...columns.keys()].filter(index => columns[index].kind === "section" && columns[index].heading);
  const groups = new Map();
  for (const row of rows) {
    const title = titling.flatMap(index => row[index] === null ? [] : readable(row[index], columns[index])).join(" · ");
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

/** @type {(name: string, sort: string) => string | null} */
const orderOf = (name, sort) => sort === name ? "ascending" : sort === `-${name}` ? "descending" : null;

/** Goes through its column's orders, the greatest first for numbers, and back to none.
 * @type {(title: string, name: string, isNumber: boolean, sort: string, onSort: (sort: string) => void) =>
 *   HTMLElement} */
export function sortButton(title, name, isNumber, sort, onSort) {
  const cycle = isNumber ? [`-${name}`, name, ""] : [name, `-${name}`, ""];
  return element("button", {class: "sort", "data-sort": name, "data-order": orderOf(name, sort),
    onclick: () => onSort(cycle[(cycle.indexOf(sort) + 1) % 3])}, title);
}

/** @type {(column: Column, sort: string, onSort: ((sort: string) => void) | null) => HTMLElement} */
function makeHeading(column, sort, onSort) {
  const {name, heading = ""} = column;
  return element("th", {scope: "col", class: isNumeric(column) && "figure", "aria-sort": orderOf(name, sort)},
    onSort ? sortButton(heading, name, isNumeric(column), sort, onSort) : heading);
}

/** @type {(table: Table, rows: Cell[][], sort: string, limit: (sections: number) => number,
 *   makeRow: (row: Cell[]) => HTMLElement) => HTMLElement} */
function makeBody(table, rows, sort, limit, makeRow) {
  const by = table.columns.findIndex(column => column.name === sort.replace(/^-/, ""));
  const groups = groupRows(table, rows);
  const body = element("tbody");
  for (const [title, members] of groups) {
    if (by >= 0) members.sort((a, b) => compareCells(a[by], b[by], sort.startsWith("-")));
    if (title || groups.size > 1)
      body.append(element("tr", {class: "section"}, element("th", {colspan: 100}, title || "All")));
    for (const row of members.slice(0, limit(groups.size))) body.append(makeRow(row));
  }
  return body;
}

/** @type {(table: Table, filter: string) => Cell[][]} */
function filterRows({columns, rows}, filter) {
  const query = parseQuery(filter);
  const searched = [...columns.keys()].filter(index =>
    columns[index].heading && (columns[index].kind === "number" || !isNumeric(columns[index])));
  /** @type {(cell: Cell) => boolean} */
  const matches = cell => nameMatches(query, Array.isArray(cell) ? cell : [String(valueOf(cell) ?? "")]);
  return filter ? rows.filter(row => searched.some(index => matches(row[index]))) : rows;
}

/** @type {(table: Table, options?: TableOptions) => HTMLElement} */
export function makeTable(table, {sort = "", filter = "", onSort, whole, lead} = {}) {
  const root = element("div", {class: "table"});
  const depth = table.columns.findIndex(column => column.isDepth);
  let showsAll = false;

  /** @param {string} chosen */
  function sortBy(chosen) {
    const name = (chosen || sort).replace(/^-/, "");
    sort = chosen;
    draw();
    for (const button of root.querySelectorAll("button")) if (button.dataset.sort === name) button.focus();
    onSort?.(sort);
  }

  function showAll() {
    showsAll = true;
    draw();
  }

  /** @type {(row: Cell[], shown: number[]) => HTMLElement} */
  function makeRow(row, shown) {
    const cells = shown.map(index => makeCell(row[index], table.columns[index]));
    if (depth >= 0 && !sort && !filter)
      cells[0].style.paddingLeft = `${10 + 12 * Math.min(Number(row[depth]), DEEPEST_INDENT)}px`;
    return element("tr", {class: "row"}, ...cells, lead && element("td", {class: "lead"}, lead(row)));
  }

  function draw() {
    const source = sort && whole || table, rows = filterRows(source, filter), shown = chooseColumns(source);
    const headings = shown.map(index => makeHeading(table.columns[index], sort, whole === null ? null : sortBy));
    // Every section gets its part of the limit, so that a long one hides none of the others.
    /** @type {(sections: number) => number} */
    const limit = sections => source !== table ? LEADING_ROWS
      : showsAll || rows.length <= ROWS_AT_ONCE ? Infinity : Math.ceil(ROWS_AT_ONCE / sections);
    const body = makeBody(source, rows, sort, limit, row => makeRow(row, shown));
    root.replaceChildren(element("table", {},
      element("thead", {}, element("tr", {}, ...headings, lead && element("td"))), body));
    if (filter && !rows.length) root.append(element("p", {class: "muted"}, "No row matches."));
    if (source !== table) {
      if (source.omitted) root.append(element("p", {class: "notice"},
        `This order misses the report's last ${counted(source.omitted, "row")}.`));
    } else if (body.querySelectorAll(".row").length < rows.length) {
      root.append(element("p", {},
        element("button", {class: "all", onclick: showAll}, `Show all ${formatCount(rows.length)}`)));
    }
  }

  draw();
  return root;
}

/** @type {(report: Report) => HTMLElement | null} what a table that was cut short says of itself */
export function omissionNotice({omitted, report, key}) {
  if (!omitted) return null;
  return element("p", {class: "notice omitted"},
    `To stay small, the page leaves out the last ${counted(omitted, "row")}, ` +
    "so sorting and filtering miss them. For all: ",
    element("code", {}, `sonde report -r ${report}${key && ` --by ${key}`} --top 0`));
}
