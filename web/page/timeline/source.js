// Where the swimlanes get their data.
import {fileSource} from "./file_source.js";
import {servedSource} from "./served_source.js";

/** @type {(data: any, page: import("../types.js").Page) => Promise<import("./types.js").Source>} */
export const openSource = async (data, page) => page.served ? servedSource(data.layout) : fileSource(data);
