// The view's elements.
import {element} from "../dom.js";
import {formatDuration} from "../units.js";
import {groupTitle} from "./lanes.js";

/** @typedef {ReturnType<typeof buildFrame>} Frame */

/** @type {(name: string, text: string, title: string) => HTMLButtonElement} */
const button = (name, text, title) =>
  element("button", {name, title, "aria-label": text.length === 1 && title}, text);

/** @type {(mergedBelow: number) => HTMLElement} */
const mergedNotice = mergedBelow => element("p", {class: "notice merged"},
  `To keep this file small, slices shorter than ${formatDuration(mergedBelow)} are merged. `,
  element("code", {}, "sonde view"), " shows every one.");

/** @param {HTMLElement} root @param {import("./types.js").Source} source @param {HTMLElement[]} notices */
export function buildFrame(root, {layout, mergedBelow}, notices) {
  const canvas = element("canvas",
    {tabindex: 0, role: "application", "aria-label": "Swimlanes. The arrow keys select slices"});
  const [labels, pinnedLabels] = [element("div", {class: "labels"}), element("div", {class: "pinned"})];
  const extent = element("span", {class: "extent muted"});
  const topGroup = element("span", {class: "name"});
  const corner = element("div", {class: "corner"}, topGroup, extent);
  const sheet = element("div", {class: "lanes"}, element("div", {class: "fixed"}, canvas, pinnedLabels), corner,
    labels);
  const parts = {
    root, canvas, labels, pinnedLabels, extent, topGroup, sheet,
    scroller: element("div", {class: "scroller", "data-scrolls": true}, sheet),
    search: element("input", {type: "search", placeholder: "Search names and arguments ( / )", "aria-label": "Search"}),
    matches: element("output", {class: "matches muted"}),
    previous: button("previous", "‹", "Previous match (Shift+N)"),
    next: button("next", "›", "Next match (N)"),
    path: button("path", "Critical path", "Underline the slices that set the run's length (C)"),
    groups: element("select", {name: "group", "aria-label": "Go to a group", hidden: layout.groups.length < 2},
      element("option", {hidden: true}, "Go to…"),
      ...layout.groups.map(group => element("option", {}, groupTitle(group)))),
    foldAll: button("fold", "Fold all", "Fold or unfold every group"),
    zoomOut: button("out", "−", "Zoom out (S)"),
    zoomIn: button("in", "+", "Zoom in (W)"),
    fit: button("fit", "Show all", "Fit everything (0)"),
    download: button("download", "Download",
      "Save the selected range if it is in sight, or else the window, as a trace"),
    perfetto: button("perfetto", "Open in Perfetto", "Open the same at ui.perfetto.dev"),
    problem: element("p", {class: "notice problem", role: "alert", hidden: true}),
    close: button("close", "×", "Close (Escape)"),
    panelHead: element("div", {class: "about", "aria-live": "polite"}),
    panelBody: element("div", {class: "parts", tabindex: 0, "data-scrolls": true}),
    grip: element("div", {class: "grip", role: "separator", tabindex: 0, "aria-label": "Resize the panel"}),
    panel: element("aside", {class: "panel", hidden: true, "aria-label": "Selection"}),
  };
  parts.path.hidden = !layout.hasPath;
  parts.panel.append(parts.grip, element("header", {}, parts.panelHead, parts.close), parts.panelBody);
  root.replaceChildren(
    element("div", {class: "toolbar"}, parts.search, parts.previous, parts.next, parts.matches,
      parts.path, parts.groups, parts.foldAll, parts.zoomOut, parts.zoomIn, parts.fit, parts.download, parts.perfetto),
    ...notices, ...mergedBelow > 0 ? [mergedNotice(mergedBelow)] : [],
    parts.problem, parts.scroller, parts.panel);
  return parts;
}
