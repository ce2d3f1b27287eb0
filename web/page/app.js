// The table of views. The page shows those whose section it holds, in this order.
import {notesView} from "./notes.js";
import {overviewView} from "./overview.js";
import {reportsView} from "./reports.js";
import {startShell} from "./shell.js";

/** @type {import("./types.js").View[]} */
const views = [
  overviewView,
  reportsView,
  notesView,
];

startShell(views);
