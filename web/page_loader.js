// Starts the page. Its modules travel inside it as text, so each is given an address in memory, and imports are
// pointed at those. Imports are static and relative, and form no cycle.
"use strict";

{
  /** @type {Record<string, string>} */
  const sources = JSON.parse(document.getElementById("modules")?.textContent ?? "{}");
  /** @type {Map<string, string>} */
  const addresses = new Map();
  const IMPORT = /^((?:import|export|\})[^"\n]*\bfrom |import )"(\.[^"]+)"/gm;

  /** @type {(path: string, importers: string[]) => string} */
  const addressOf = (path, importers) => {
    const known = addresses.get(path);
    if (known) return known;
    const chain = [...importers, path];
    if (importers.includes(path)) throw new Error(`imports form a cycle: ${chain.join(", ")}`);
    if (!(path in sources)) throw new Error(`the last of these modules is missing: ${chain.join(", ")}`);
    const text = sources[path].replace(IMPORT, (_, lead, relative) =>
      `${lead}"${addressOf(new URL(relative, `file:///${path}`).pathname.slice(1), chain)}"`);
    const address = URL.createObjectURL(new Blob([`${text}\n//# sourceURL=${path}`], {type: "text/javascript"}));
    addresses.set(path, address);
    return address;
  };

  import(addressOf("app.js", []));
}
