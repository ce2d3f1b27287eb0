// The call tree, beside one function's callers, callees and source.
import {remark} from "../charts/parts.js";
import {element} from "../dom.js";
import {parseQuery} from "../matching.js";
import {Chooser} from "../stacks/chooser.js";
import {openStacks} from "../stacks/source.js";
import {isFunction, isMatch, makeTree, sumFunctions, wholeName} from "../stacks/tree.js";
import {describeFunction} from "./function.js";
import {TREES} from "./trees.js";

/** @typedef {import("../stacks/types.js").Name} Name */
/** @typedef {import("../stacks/types.js").Weighed} Weighed */

/** @type {(names: Name[], asked: string | null) => Name | undefined} The page's longest names end in an ellipsis. */
function findName(names, asked) {
  if (asked === null) return names[0];
  return names.find(name => wholeName(name) === asked || name.label === asked) ??
    names.find(name => wholeName(name).endsWith("…") && asked.startsWith(wholeName(name).slice(0, -1)));
}

/** @type {(root: HTMLElement, stacks: import("../stacks/types.js").Stacks, page: import("../types.js").Page) =>
 *   Chooser} */
function start(root, stacks, page) {
  const chooser = new Chooser(root, page, stacks, draw);
  const buttons =
    [...TREES].map(([name, {title}]) => element("button", {name, onclick: () => chooser.change({tree: name})}, title));
  const table = element("div", {class: "calls-tree", "data-scrolls": true});
  const panel = element("aside", {class: "calls-function", "data-scrolls": true, "aria-label": "Function"});
  root.append(element("div", {class: "calls"}, chooser.header(element("span", {class: "joined"}, ...buttons)),
    element("div", {class: "calls-body"}, table, panel)));
  /** @type {(import("./function.js").Context & {boxes: import("../stacks/types.js").Box[], names: Name[]}) |
   *   undefined} */
  let context;
  let drawn = "", described = 0;

  async function describe() {
    const name = context && findName(context.names, page.recall("function")), turn = ++described;
    panel.setAttribute("aria-busy", "true");
    const children = context && name ? await describeFunction(context, name)
      : [remark("That function is not in this selection.")];
    if (turn !== described) return;
    panel.replaceChildren(...children.flatMap(child => child || []));
    panel.setAttribute("aria-busy", "false");
  }

  /** @type {(name: Name, record: typeof page.remember) => void} */
  function pick(name, record) {
    if (!isFunction(name)) return;
    record({function: wholeName(name)});
    describe();
  }

  /** @param {Weighed} weighed */
  function draw(weighed) {
    if (context?.weighed !== weighed) {
      const boxes = makeTree(weighed, false);
      /** @type {import("../stacks/types.js").Box | undefined} */
      let lineRoot;
      context = {page, stacks, weighed, boxes, root: boxes[0], lineRoot: () => lineRoot ??= makeTree(weighed, true)[0],
        names: sumFunctions(boxes[0]).map(({key}) => key).filter(isFunction), onPick: name => pick(name, page.advance)};
      drawn = "";
    }
    const mode = TREES.has(page.recall("tree") ?? "") ? String(page.recall("tree")) : "top-down";
    const typed = page.recall("frames");
    for (const button of buttons) button.setAttribute("aria-pressed", String(button.name === mode));
    // What the user has opened stays open, unless the tree has changed.
    if (drawn !== `${mode} ${typed}`) {
      const query = parseQuery(typed ?? "");
      const matches = typed ? new Set(weighed.graphs.names.filter(name => isMatch(query, name))) : null;
      const made = TREES.get(mode)?.make({boxes: context.boxes, unit: weighed.metric.unit, matches,
        onPick: name => pick(name, page.remember)});
      table.replaceChildren(made?.querySelector("tbody tr") ? made
        : remark(typed ? "No match." : "Nothing in this selection."));
    }
    drawn = `${mode} ${typed}`;
    describe();
  }
  chooser.update();
  return chooser;
}

/** @type {import("../types.js").View} */
export const callsView = {
  name: "calls",
  section: "flame",
  title: "Call tree",
  applies: page => !page.sections.comparison,
  keys: [["↑ ↓", "Move among the rows, once one is selected"], ["→ ←", "Open and close a row"]],
  mount(root, _, page) {
    root.setAttribute("aria-busy", "true");
    const started = openStacks(page).then(stacks => stacks && start(root, stacks, page));
    return () => started.then(chooser => chooser?.update());
  },
};
