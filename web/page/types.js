// How a view joins the page. Each is a row of the table in app.js, and has a section of the same name in the
// table of src/write/html/page.c, which leaves the section out when the profile has nothing for it.

/**
 * @typedef {object} Page
 * @property {Record<string, any>} sections
 * @property {boolean} served so there is a server to ask
 * @property {(key: string) => string | null} recall a part of the view, from the address
 * @property {(values: Record<string, string | null>) => void} remember puts parts of the view in the address
 * @property {(view: string, values?: Record<string, string | null>) => void} go to another view
 */

/**
 * @typedef {object} View
 * @property {string} section
 * @property {string} title
 * @property {(data: any) => number} [badge] a count to show on its tab
 * @property {[string, string][]} [keys] each with what it does, for the help overlay
 * @property {(root: HTMLElement, data: any, page: Page) => () => void} mount fills `root`, when first shown. What it
 *   returns is called whenever the view is shown again, or the address or the theme changes
 */

export {};
