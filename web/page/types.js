// How a view joins the page. Each is a row of the table in app.js, and shows a section from the
// table of src/write/html/page.c, which leaves the section out when the profile has nothing for it.

/**
 * @typedef {object} Page
 * @property {Record<string, any>} sections
 * @property {(name: string) => Promise<any>} section once it has come; undefined if the profile has none
 * @property {{name: string, origin: number, end: number}[]} [inputs] on the timeline. Reports count from the origin
 * @property {string[]} [selection] in words, if the page is of a part of its inputs
 * @property {boolean} served so there is a server to ask
 * @property {(key: string) => string | null} recall a part of the view, from the address
 * @property {(values: Record<string, string | null>) => void} remember puts parts of the view in the address
 * @property {(values: Record<string, string | null>) => void} advance the same, as a step that Back undoes
 * @property {(view: string, values?: Record<string, string | null>) => void} go to another view
 */

/**
 * @typedef {object} View
 * @property {string} name in the address
 * @property {string} [section] if that has another name
 * @property {(page: Page) => boolean} [applies] if having its section is not enough
 * @property {boolean} [takesArrows] so the arrow keys do not scroll it
 * @property {string} title
 * @property {(data: any) => number} [badge] a count to show on its tab
 * @property {[string, string][]} [keys] each with what it does, for the help overlay
 * @property {(root: HTMLElement, data: any, page: Page) => () => void} mount fills `root`, when first shown. What it
 *   returns is called whenever the view is shown again, or the address or the theme changes
 */

export {};
