// The table of who held a pool at one moment. A site opens to show its stacks.
import {bar, caution, figureCell, remark, shortTable} from "../charts/parts.js";
import {colourAt, themeColour} from "../colours.js";
import {element} from "../dom.js";
import {formatMoment} from "../timeline/ruler.js";
import {formatBytes, formatCount, formatShare} from "../units.js";

/** @typedef {import("./holdings.js").Holdings} Holdings */
/** @typedef {import("./view.js").Pool} Pool */

const FIRST_ROWS = 8, MOST_STACKS = 10;

/** @type {(holdings: Holdings, site: string) => string} */
export const colourOfSite = ({bands}, site) =>
  bands.includes(site) ? colourAt(bands.indexOf(site)) : themeColour("chart-grey");

/** @type {(site: string) => string} with only the last folder of a file, since the rest would hide its name and line */
export const labelOfSite = site => site.replace(/^\/.*\/(?=.*\/)/, "…/");

/** @type {(pool: Pool, time: number) => string} */
export const spellMoment = (pool, time) =>
  pool.untimed ? `operation ${formatCount(time)}` : formatMoment(time, Math.max(pool.end / 1e5, 1));

/** @type {(site: import("./holdings.js").Site) => HTMLElement} */
function stacksRow({stacks, bytes}) {
  const shown = [...stacks].sort((a, b) => b.bytes - a.bytes).slice(0, MOST_STACKS);
  const rest = shown.reduce((left, each) => left - each.bytes, bytes);
  return element("tr", {class: "stacks"}, element("td", {colspan: 5},
    ...shown.flatMap(stack => [element("strong", {}, formatBytes(stack.bytes)),
      element("pre", {}, stack.frames.join("\n"))]),
    rest > 0 && remark(`And ${formatBytes(rest)} in smaller stacks.`)));
}

/** @type {(holdings: Holdings, site: import("./holdings.js").Site, total: number) => HTMLElement} */
function siteRow(holdings, site, total) {
  const opener = element("button", {class: "link", "aria-expanded": "false", onclick() {
    const opens = opener.getAttribute("aria-expanded") === "false";
    opener.setAttribute("aria-expanded", String(opens));
    if (opens) row.after(stacksRow(site));
    else row.nextElementSibling?.remove();
  }}, labelOfSite(site.site));
  const row = element("tr", {},
    element("td", {class: "name", title: site.site},
      element("i", {style: `background: ${colourOfSite(holdings, site.site)}`}),
      site.stacks.length ? opener : labelOfSite(site.site)),
    element("td", {}, bar(site.bytes, total)), figureCell(formatBytes(site.bytes)),
    figureCell(formatShare(site.bytes / total)),
    figureCell(site.blocks > 0 ? formatCount(site.blocks) : ""));
  return row;
}

/** @type {(pool: Pool, holdings: Holdings, moment: number, link: import("../dom.js").Child) =>
 *   import("../dom.js").Child[]} */
export function describeMoment(pool, holdings, moment, link) {
  const sites = holdings.sitesAt(moment), {time, total} = holdings.moments[moment] ?? {time: pool.start, total: 0};
  const failure = pool.failures.find(({at}) => at === time);
  return [
    element("h3", {}, moment === holdings.peak ? "Live at the peak"
    : `Live at ${spellMoment(pool, time)}: ${formatBytes(total)}`, link),
    failure && caution(
      `A request for ${formatBytes(failure.bytes)} failed here${failure.site ? `, from ${failure.site}` : ""}.`),
    pool.guessed && caution("Who held these bytes is a guess: the input does not say which block each release freed."),
    sites.length === 0 ? remark("The pool held nothing.") :
    shortTable([["Site", "name"], ["", "bars"], ["Bytes", "figure"], ["Share", "figure"], ["Blocks", "figure"]],
      sites,
      site => siteRow(holdings, site, total), FIRST_ROWS),
  ];
}
