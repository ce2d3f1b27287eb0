// Whatever was dropped, repaired or assumed.
import {valueOf} from "./cells.js";
import {element} from "./dom.js";
import {makeTable, omissionNotice} from "./table.js";
import {counted} from "./units.js";

/** @typedef {{warnings: number, table: import("./table.js").Report}} Notes */

/** @type {(page: import("./types.js").Page) => HTMLElement | null} a line above every view, if a note is a warning */
export function warningBanner(page) {
  /** @type {Notes | undefined} */
  const notes = page.sections.notes;
  if (!notes?.warnings) return null;
  const [severity, message] = ["severity",
    "message"].map(name => notes.table.columns.findIndex(each => each.name === name));
  const first = notes.table.rows.find(row => row[severity] === "warning");
  return element("button", {id: "warnings", onclick: () => page.go("notes")},
    element("strong", {}, counted(notes.warnings, "warning")), first && String(valueOf(first[message])));
}

/** @type {import("./types.js").View} */
export const notesView = {
  name: "notes",
  title: "Notes",
  badge: (/** @type {Notes} */ {table}) => table.rows.length + (table.omitted ?? 0),
  mount(root, /** @type {Notes} */ {table}) {
    root.append(element("div", {class: "sheet"},
      element("header", {}, element("h1", {}, "Notes"), element("p", {class: "muted"},
        "Whatever was dropped, repaired or assumed. After a warning, a figure may be wrong or incomplete.")),
      omissionNotice(table),
      element("div", {class: "card"}, makeTable(table))));
    return () => {};
  },
};
