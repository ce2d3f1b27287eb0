// The model's modules, as a tree.
import {amountCell, chartCard, shareCell} from "../charts/parts.js";
import {treeTable} from "../charts/tree_table.js";
import {element} from "../dom.js";
import {linkTo, placeOfRow} from "../places.js";
import {omissionNotice, recordOf} from "../table.js";

/** @typedef {import("../table.js").Report} Report */
/** @typedef {{cells: import("../cells.js").Cell[], row: Record<string, any>, children: Module[]}} Module */

const OPEN_SHARE = 0.25;

/** @type {(report: Report) => Module[]} the roots */
function nest(report) {
  /** @type {Module[][]} the open list at each depth */
  const lists = [[]];
  for (const cells of report.rows) {
    const module = {cells, row: recordOf(report, cells), children: []};
    lists[module.row.depth]?.push(module);
    lists.splice(module.row.depth + 1, Infinity, module.children);
  }
  return lists[0];
}

/** @type {(page: import("../types.js").Page, report: Report) => HTMLElement} */
const tableOf = (page, report) => treeTable({
  headings: [["Share", "figure"], ["Time", "figure"], ["Self", "wide"], ["Forward", "wide"], ["Backward", "wide"],
    ["Module", "name"]],
  roots: nest(report),
  hasChildren: module => module.children.length > 0,
  childrenOf: module => module.children,
  cellsOf: ({row}) => [shareCell(row.share, 1), amountCell(row.total_ns, "ns"),
    ...[row.self_ns, row.forward_ns, row.backward_ns].map(time => amountCell(time ?? 0, "ns", "wide"))],
  nameOf: ({row, cells}) => [row.name ?? "(outside any module)", " ",
    linkTo(page, placeOfRow(page, report, cells), true)],
  startsOpen: ({row}) => row.share >= OPEN_SHARE,
});

/** @type {(page: import("../types.js").Page, reports: Report[]) => HTMLElement | false} one for each key */
export function modulesCard(page, reports) {
  if (!reports.length) return false;
  const holder = element("div", {class: "modules-tree"});
  const choice = element("select", {name: "modules", "aria-label": "Modules by", onchange: draw},
    ...reports.map(({key}) => element("option", {}, `by ${key}`)));
  function draw() {
    holder.replaceChildren(tableOf(page, reports[choice.selectedIndex]),
      omissionNotice(reports[choice.selectedIndex]) ?? "");
  }
  draw();
  return chartCard("modules", "Modules", choice, holder);
}
