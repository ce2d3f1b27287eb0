// Where the swimlanes get their data.
import {ask} from "../server.js";
import {fileSource} from "./file_source.js";
import {withShortInputs} from "./lanes.js";
import {servedSource} from "./served_source.js";

/** @typedef {import("./types.js").Source} Source */

/** @type {(source: Source) => Source} */
const tidied = source => ({...source, layout: withShortInputs(source.layout)});

/** @type {Promise<Source | undefined> | undefined} */
let opened;

/** @type {(page: Pick<import("../types.js").Page, "section" | "served">) => Promise<Source | undefined>} */
export const openSource = page =>
  opened ??= page.section("timeline")
    .then(async data => data && tidied(page.served ? servedSource(data.layout) : await fileSource(data)));

/** @type {(words: string) => Promise<Source>} with the timeline that these options of what-if predict, one to a line */
export const openPrediction = async words =>
  tidied(servedSource(await ask("layout", {"what-if": words}), {"what-if": words}));
