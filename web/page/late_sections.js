// A large profile's page comes without its sections, which the server works out when asked.
import {recall, remember} from "./address.js";
import {ask} from "./server.js";

/** Gives the view in sight up to a second with the processors to itself. */
async function untilDrawn() {
  for (let tries = 0; tries < 20 && document.querySelector(".view[aria-busy=true]:not([hidden])"); tries++)
    await new Promise(resolve => setTimeout(resolve, 50));
}

/**
 * The swimlanes are ready at once, so they come first, unless the address names another view. Warnings are next.
 * @param {string[]} names
 * @param {string} wanted
 * @param {(name: string, value: any) => void} add with null for one that the profile lacks
 */
export async function fetchSections(names, wanted, add) {
  const first = [wanted, "timeline", "notes"].filter(name => names.includes(name));
  for (const name of new Set([...first, ...names])) {
    const value = await ask("section", {name});
    // So that a view which comes later does not take this one's place.
    if (value !== null && !recall("view") && name !== "notes") remember({view: name});
    add(name, value);
    if (value !== null) await untilDrawn();
  }
}
