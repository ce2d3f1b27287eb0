// Where the swimlanes get their data.
import {fileSource} from "./file_source.js";
import {servedSource} from "./served_source.js";

/** @type {(data: import("./unpack.js").Packed, page: import("../types.js").Page) => import("./types.js").Source} */
export const openSource = (data, page) => page.served ? servedSource(data.layout) : fileSource(data);
