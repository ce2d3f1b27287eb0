// Weighted call stacks, as src/write/html/stacks gives them and as the views use them.

/** @typedef {{label: string, name?: string, kind?: string}} Name a function, unless its kind is root or gap */

/**
 * @typedef {object} Metric
 * @property {number} id
 * @property {string} name
 * @property {import("../charts/parts.js").Unit} unit
 * @property {string} words its name, in plain words
 * @property {boolean} isCounter
 * @property {number[]} steps what each side's weights are divided by. A comparison has two sides
 * @property {number[]} boxes for each: how far back its caller is, its frame or -1 for a gap, and each side's self
 *   weight
 * @property {number} shortened stacks, which have a gap in place of their light calls
 * @property {number[]} [activity] its weight in equal parts of the timeline, if it has times
 */

/**
 * @typedef {object} Graphs
 * @property {Metric[]} metrics the one that opens is first
 * @property {number[]} frames for each: its name, file and line
 * @property {Name[]} names
 * @property {string[]} files
 * @property {number} end of the timeline
 * @property {number} [metricsLeftOut]
 * @property {boolean} [byLine]
 * @property {boolean} [perStep]
 */

/** @typedef {{graphs: Graphs, metric: Metric, isEstimate: boolean}} Weighed a metric's boxes for a selection */

/**
 * @typedef {object} Box
 * @property {number} key which follows from its names and those of its callers
 * @property {Name} name
 * @property {number} frame of the first stack that it stands for
 * @property {Box | null} caller
 * @property {Box[]} callees by name
 * @property {number} depth
 * @property {number[]} totals by side
 * @property {number[]} selves
 * @property {number} start in a flame graph
 * @property {number} width
 */

/** @typedef {{warning: string, lines: [number, string][]}} SourceText */

/**
 * @typedef {object} Stacks
 * @property {Graphs} graphs
 * @property {(metric: Metric, selection: import("../selection.js").Selection) => Promise<Weighed>} weigh
 * @property {(file: string) => Promise<SourceText | undefined>} source
 */

export {};
