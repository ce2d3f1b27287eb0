// The overlay that lists the keys.
import {element} from "./dom.js";

/** @type {(title: string, keys: [string, string][]) => HTMLElement} */
function keyList(title, keys) {
  const terms =
    keys.flatMap(([key, action]) => [element("dt", {}, element("kbd", {}, key)), element("dd", {}, action)]);
  return element("section", {}, element("h2", {}, title), element("dl", {}, ...terms));
}

/** @type {(views: import("./types.js").View[], current?: import("./types.js").View) => void} */
export function showHelp(views, current) {
  /** @type {HTMLDialogElement} */
  const dialog = element("dialog", {id: "keys", "aria-label": "Keys", onclose: () => dialog.remove()},
    current?.keys && keyList(current.title, current.keys),
    keyList("Everywhere", [
      [`1 to ${views.length}`, views.map(view => view.title).join(", ")],
      ["/", "Search or filter"],
      ["Tab, Enter", "Move between controls, and use one"],
      ["T", "Light or dark"],
      ["?", "This list"],
    ]),
    element("button", {onclick: () => dialog.close()}, "Close"));
  document.body.append(dialog);
  dialog.showModal();
}
