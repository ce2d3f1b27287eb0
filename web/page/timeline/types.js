// What the swimlanes ask of a profile. The served page and the file answer the same questions, the one from an
// index and the other from what it holds. Times are nanoseconds from the timeline's start.

/**
 * @typedef {object} Layout
 * @property {number} end
 * @property {Group[]} groups in the order to show them
 * @property {boolean} hasPath whether there is a critical path
 */

/**
 * @typedef {object} Group a process or a device
 * @property {string} name
 * @property {string} input empty when there is only one
 * @property {"host" | "device"} side
 * @property {Track[]} tracks
 * @property {Counter[]} counters
 * @property {boolean} [minor] it holds next to nothing, so it starts folded
 * @property {boolean} [predicted] by what-if
 */

/** @typedef {{id: number, name: string, unit: "" | "bytes" | "share" | "rate", least: number, most: number}} Counter */

/**
 * @typedef {object} Track a thread, a stream or a core
 * @property {number} id
 * @property {string} name
 * @property {number} rows slices of one row never overlap, and a slice lies below its parent
 * @property {number} count of slices
 * @property {boolean} derived it repeats time that other tracks hold
 * @property {boolean} [states] its slices are a thread's states
 * @property {number} [stacks] its slices are a chart of a thread's sampled stacks, most of which are within this depth
 * @property {number} origin the same for all the tracks of one thread. Selections go by it
 * @property {Counter} [use] how busy a sampled thread was
 * @property {boolean} sampled its marks are samples, named by the function that they hit
 */

/**
 * @typedef {object} Row what one row of a track shows in a window, in order of time, as parallel arrays
 * @property {number} track
 * @property {number} row
 * @property {number[]} starts
 * @property {number[]} durations
 * @property {number[]} names indexes into the window's names. Merged slices go by the longest of them
 * @property {number[]} ids for `slice`. Merged slices go by the longest, or by -1 if it was left out
 * @property {number[]} counts 1, or how many slices were merged
 * @property {number[]} flags 1: on the critical path; 2: matches the search. Merged slices have any member's
 */

/**
 * @typedef {object} Series a counter in a window. A point holds until the next, and the first may precede it
 * @property {number} counter
 * @property {number[]} times
 * @property {number[]} least of the points that were merged into each
 * @property {number[]} most
 * @property {number[]} last
 */

/**
 * @typedef {object} WindowRequest
 * @property {number} from
 * @property {number} until
 * @property {number} pixels neighbours narrower than one of these are merged
 * @property {number[]} tracks those in sight
 * @property {number[]} counters
 * @property {string} search as in matching.js, for a name or an argument; or empty
 */

/** @typedef {{names: string[], rows: Row[], series: Series[]}} Window */

/** @typedef {{id: number, name: string, track: number, row: number, start: number, duration: number}} Place */

/**
 * @typedef {object} Details
 * @property {number} self
 * @property {string} class
 * @property {[string, string][]} arguments with its op, step and the like first. A sample's are its stack
 * @property {boolean} argumentsLeftOut to keep the file small
 * @property {{kind: string, outgoing: boolean, other: Place}[]} flows
 */

/**
 * @typedef {object} Sum of the slices in a range of time, clipped to it. The profiler's own are left out
 * @property {{name: string, side: string, count: number, total: number, self: number}[]} rows most self time first
 * @property {boolean} approximate some of them were merged
 */

/**
 * @typedef {object} Source
 * @property {Layout} layout
 * @property {number} mergedBelow slices shorter than this may be merged at any zoom; 0 when every slice is there
 * @property {(request: WindowRequest) => Promise<Window>} window
 * @property {() => Promise<void>} [findPath] where windows have no critical path until this has settled
 * @property {(id: number) => Promise<Place & Details>} slice
 * @property {(text: string, current: number, time: number, backwards: boolean) =>
 *   Promise<{count: number, ordinal: number, found: Place | null}>} search the next match after the slice `current`,
 *   or if that is -1, from `time`. It wraps round
 * @property {(from: number, until: number, origins: number[]) => Promise<Sum>} sum over all tracks if none is given
 * @property {(from: number, until: number) => Promise<{bytes: ArrayBuffer, name: string}>} trace that Perfetto opens
 */

export {};
