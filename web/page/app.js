// The table of views. The page shows those whose section it holds, in this order.
import {callsView} from "./calls/view.js";
import {comparisonView} from "./comparison/view.js";
import {cyclesView} from "./cycles/view.js";
import {devicesView} from "./devices/view.js";
import {flameView} from "./flame/view.js";
import {memoryView} from "./memory/view.js";
import {notesView} from "./notes.js";
import {overviewView} from "./overview.js";
import {reportsView} from "./reports.js";
import {startShell} from "./shell.js";
import {timelineView} from "./timeline/view.js";

/** @type {import("./types.js").View[]} */
const views = [
  overviewView,
  timelineView,
  comparisonView,
  flameView,
  callsView,
  devicesView,
  memoryView,
  cyclesView,
  reportsView,
  notesView,
];

startShell(views);
