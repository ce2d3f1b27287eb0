// The frame round the views: the tabs, the switches and their keys.
import {advance, recall, remember, watchAddress} from "./address.js";
import {element, isTyping} from "./dom.js";
import {showHelp} from "./help.js";
import {fetchSections} from "./late_sections.js";
import {warningBanner} from "./notes.js";
import {scrollByKey} from "./scrolling.js";
import {applyTheme, switchTheme, watchTheme} from "./theme.js";
import {hideTooltip} from "./tooltip.js";

/** @typedef {import("./types.js").View} View */
/** @typedef {{view: View, link: HTMLElement, root: HTMLElement, refresh?: () => void}} Tab */

/** @type {{served: boolean, title: string, sections: Record<string, any>, late?: string[], selection?: string[]}} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
/** @type {Tab[]} */
let tabs = [];
/** @type {Map<string, ((value: any) => void)[]>} the sections that are still to come, with those who wait for each */
const awaited = new Map(data.late?.map(name => [name, []]));

/** @type {import("./types.js").Page} */
const page = {
  ...data,
  recall,
  remember,
  advance,
  section: name => new Promise(resolve => awaited.get(name)?.push(resolve) ?? resolve(data.sections[name])),
  go(view, values = {}) {
    advance({view, ...values});
    show();
  },
};

/** @type {(view: View) => string} */
const sectionOf = view => view.section ?? view.name;

/** @type {(view: View) => boolean} */
const isShown = view => sectionOf(view) in data.sections && (view.applies?.(page) ?? true);

const currentTab = () => tabs.find(tab => tab.view.name === recall("view")) ?? tabs[0];

function show() {
  const current = currentTab();
  applyTheme();
  hideTooltip();
  for (const tab of tabs) {
    tab.root.hidden = tab !== current;
    tab.link.setAttribute("aria-current", String(tab === current));
  }
  if (!current) return;
  current.link.scrollIntoView({block: "nearest", inline: "nearest"});
  if (current.refresh) current.refresh();
  else current.refresh = current.view.mount(current.root, data.sections[sectionOf(current.view)], page);
}

/** @type {(view: View) => Tab} */
function makeTab(view) {
  return {
    view,
    link: element("button", {"data-view": view.name, onclick: () => page.go(view.name)}, view.title,
      view.badge && element("span", {class: "badge"}, String(view.badge(data.sections[sectionOf(view)])))),
    root: element("section", {class: "view", id: `view-${view.name}`, "aria-label": view.title, hidden: true}),
  };
}

function onTheme() {
  switchTheme();
  show();
}

const onHelp = () => showHelp(tabs.map(tab => tab.view), currentTab()?.view);

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.defaultPrevented || isTyping(event)) return;
  const tab = tabs[Number(event.key) - 1];
  const current = currentTab();
  const search = current?.root.querySelector("input[type=search]");
  if (tab) page.go(tab.view.name);
  else if (event.key === "?") onHelp();
  else if (event.key === "t") onTheme();
  else if (event.key === "/" && search instanceof HTMLElement) search.focus();
  else if (!current || !scrollByKey(event, current.root, !current.view.takesArrows)) return;
  event.preventDefault();
}

/** @type {(views: View[], names: string[]) => Promise<void>} */
async function addLateTabs(views, names) {
  const bar = document.querySelector("#top nav");
  bar?.setAttribute("aria-busy", "true");
  const wanted = views.find(view => view.name === recall("view"));
  await fetchSections(names, wanted ? sectionOf(wanted) : "", (name, value) => {
    for (const resolve of awaited.get(name) ?? []) resolve(value ?? undefined);
    awaited.delete(name);
    if (value === null) return;
    data.sections[name] = value;
    for (const tab of views.filter(view => sectionOf(view) === name && isShown(view)).map(makeTab)) {
      tabs = [...tabs, tab].sort((a, b) => views.indexOf(a.view) - views.indexOf(b.view));
      bar?.insertBefore(tab.link, tabs[tabs.indexOf(tab) + 1]?.link ?? null);
      document.querySelector("main")?.append(tab.root);
    }
    if (name === "notes") document.querySelector("main")?.before(warningBanner(page) ?? "");
    // The overview links to other views as they come. Any other that is in use is left alone.
    const current = currentTab();
    if (!current?.refresh || current.view.name === "overview") show();
  }).finally(() => bar?.removeAttribute("aria-busy"));
}

/** @param {View[]} views */
export function startShell(views) {
  document.title = `${data.title} · Sonde`;
  tabs = views.filter(isShown).map(makeTab);
  document.body.append(
    element("header", {id: "top"},
      element("span", {class: "brand"}, "Sonde"),
      element("nav", {"aria-label": "Views"}, ...tabs.map(tab => tab.link)),
      element("span", {class: "subject", title: data.title}, data.title),
      element("button", {id: "theme", title: "Light or dark (T)", "aria-label": "Light or dark", onclick: onTheme}),
      element("button", {id: "help", title: "Keys (?)", "aria-label": "Keys", onclick: onHelp}, "?")),
    data.selection ? element("p", {id: "selection"}, element("strong", {}, "A part of the run"),
      `Every figure counts only this selection: ${data.selection.join(", ")}.`) : "",
    warningBanner(page) ?? "",
    element("main", {}, ...tabs.map(tab => tab.root)));
  addEventListener("keydown", onKey);
  watchAddress(show);
  watchTheme(show);
  if (data.late) addLateTabs(views, data.late);
  show();
}
