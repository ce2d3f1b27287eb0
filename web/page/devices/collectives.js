// Collectives' bandwidth against the size of their messages.
import {chartCard, legend, remark} from "../charts/parts.js";
import {scatter} from "../charts/scatter.js";
import {colourAt} from "../colours.js";
import {isOnPage, placeOfRow} from "../places.js";
import {recordOf} from "../table.js";
import {formatBytes, formatCount, formatDuration, formatScaled} from "../units.js";

/** The first that every point has is drawn. */
const RATES = [
  ["transfer_bus_bytes_per_s", "Bus bandwidth, without the wait for the last rank."],
  ["bus_bytes_per_s", "Bus bandwidth, with any wait for the last rank. Give all the ranks to leave that out."],
  ["algorithm_bytes_per_s", "Bytes of messages in a second, with any wait for the last rank."],
];

/** @type {(page: import("../types.js").Page, report: import("../table.js").Report | undefined) => HTMLElement |
 *   false} */
export function collectivesCard(page, report) {
  const rows = report?.rows.map(cells => ({cells, row: recordOf(report, cells)}))
    .filter(({row}) => row.algorithm_bytes_per_s > 0) ?? [];
  if (!report || !rows.length) return false;
  const [rate, meaning] = RATES.find(([name]) => rows.every(({row}) => row[name] > 0)) ?? RATES[2];
  const kinds = [...new Set(rows.map(({row}) => row.collective))];
  /** @type {import("../charts/scatter.js").Point[]} */
  const points = rows.map(({cells, row}) => ({
    x: row.message_bytes, y: row[rate], weight: row.total_ns, colour: colourAt(kinds.indexOf(row.collective)),
    title: row.collective,
    rows: [["Message", formatBytes(row.message_bytes)], ["Bandwidth", formatScaled(row[rate], "B/s")],
      ["Count", formatCount(row.count)],
      ["Time", formatDuration(row.total_ns)], ["Input", row.input]],
    onPick() {
      const place = placeOfRow(page, report, cells);
      if (isOnPage(page, place)) page.go(place.view, place.values);
    },
  }));
  return chartCard("collectives", "Collectives", legend(kinds.map((kind, at) => [colourAt(at), kind])),
    scatter(points,
      {title: "Size of the message", base: 4, format: value => formatBytes(Math.round(value)).replace(/\.0+ /, " ")},
      {format: value => formatScaled(value, "B/s").replace(/\.0+ /, " ")}),
    remark(`${meaning} A point's area is its time.`));
}
