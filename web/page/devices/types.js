// The section `devices`, from src/write/html/devices. Times are those of the timeline.

/**
 * @typedef {object} Steps of one input
 * @property {string} input
 * @property {number} [rank]
 * @property {string} [device] the busiest, whose time is divided. Without one it is the host's
 * @property {number[][]} steps each its number, start and end, and then its time by cause
 * @property {number} leftOut later steps
 */

/**
 * @typedef {object} Kernel under one row of the roofline
 * @property {string} op
 * @property {string} shape
 * @property {string} dtype
 * @property {string | string[]} name
 * @property {number} count
 * @property {number} total
 * @property {number} start of its longest run
 * @property {number} duration
 */

/**
 * @typedef {object} Outcome of a replay
 * @property {string} [description] of a likely fix
 * @property {string[]} words the options of `sonde what-if`
 * @property {number} measured
 * @property {number} predicted
 * @property {boolean} isWholeRun or else the times are of a step
 * @property {string[]} warnings
 * @property {string} [error] in place of all that
 */

/** @typedef {{inputs: Steps[], kernels: Kernel[], bandwidth: number, gains?: Outcome[]}} Devices */

export {};
