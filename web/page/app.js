// The table of views. The page shows those whose section it holds, in this order.
import {startShell} from "./shell.js";

/** @type {import("./types.js").View[]} */
const views = [
];

startShell(views);
