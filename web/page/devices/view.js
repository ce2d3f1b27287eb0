// Devices: cores, steps, likely fixes, ranks, the roofline, modules and collectives.
import {remark} from "../charts/parts.js";
import {isDark} from "../colours.js";
import {element} from "../dom.js";
import {findReport} from "../reports.js";
import {recordOf} from "../table.js";
import {collectivesCard} from "./collectives.js";
import {coresCard} from "./cores.js";
import {gainsCard} from "./gains.js";
import {modulesCard} from "./modules.js";
import {ranksCard} from "./ranks.js";
import {rooflineCard} from "./roofline.js";
import {stepsCard} from "./steps.js";

/** @typedef {import("../table.js").Report} Report */

const SUGGESTED_NAMES = 15;

/** @type {(reports: Report[]) => string[]} the heaviest operators and kernels */
const heavyNames = reports => reports.filter(({report, key}) => report === "work" && (key === "op" || key === "kernel"))
  .flatMap(report => report.rows.slice(0, SUGGESTED_NAMES).flatMap(row => recordOf(report, row).name ?? []));

/** @type {(page: import("../types.js").Page, devices: import("./types.js").Devices, reports: Report[]) =>
 *   HTMLElement} */
function makePage(page, devices, reports) {
  const cores = coresCard(findReport(reports, "devices", null), findReport(reports, "gaps", "unit"));
  const cards = [
    cores, (!cores || devices.inputs.some(({steps}) => steps.length > 1)) && stepsCard(page, devices.inputs),
    gainsCard(page, devices.gains, heavyNames(reports)), ranksCard(page, devices.inputs),
    rooflineCard(page, findReport(reports, "roofline", null), devices),
    modulesCard(page, reports.filter(({report}) => report === "modules")),
    collectivesCard(page, findReport(reports, "collectives", null)),
  ];
  return element("div", {class: "chart-page devices"}, ...cards,
    !cards.some(Boolean) && remark("This profile has no steps, costs, modules or likely fixes to draw."));
}

/** @type {import("../types.js").View} */
export const devicesView = {
  name: "devices",
  title: "Devices",
  mount(root, devices, page) {
    /** @type {boolean | undefined} */
    let wasDark;
    async function refresh() {
      if (wasDark === isDark()) return;
      wasDark = isDark();
      root.setAttribute("aria-busy", "true");
      root.replaceChildren(makePage(page, devices, await page.section("reports") ?? []));
      root.setAttribute("aria-busy", "false");
    }
    refresh();
    return refresh;
  },
};
