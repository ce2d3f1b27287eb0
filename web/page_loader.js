// Starts the page. Its modules travel inside it as text, and are joined here into one, since a browser is slow to
// load them one by one. Each becomes a function that returns what the others import from it. So an import is one
// line of plain names from a relative path, and imports form no cycle.
"use strict";

{
  /** @type {Record<string, string>} */
  const sources = JSON.parse(document.getElementById("modules")?.textContent ?? "{}");
  /** @type {Map<string, {body: string, wanted: string[]}>} each after those that it imports */
  const linked = new Map();

  /** @type {(path: string, names: string, importers: string[]) => string} a statement that imports the names */
  const link = (path, names, importers) => {
    const chain = [...importers, path];
    if (importers.includes(path)) throw new Error(`imports form a cycle: ${chain.join(", ")}`);
    if (!(path in sources)) throw new Error(`the last of these modules is missing: ${chain.join(", ")}`);
    const module = linked.get(path) ?? {
      body: sources[path].replace(/^export /gm, "").replace(/^import \{(.+)\} from "(\..+)";$/gm,
        (_, wanted, relative) => link(new URL(relative, `file:///${path}`).pathname.slice(1), wanted, chain)),
      wanted: [],
    };
    module.wanted.push(names);
    linked.set(path, module);
    return `const {${names}} = linked["${path}"];`;
  };

  link("app.js", "", []);
  const parts = [...linked].map(([path, {body, wanted}]) =>
    `linked["${path}"] = (() => {\n${body}return {${wanted}};\n})();\n`);
  const text = ["export const linked = {};\n", ...parts, "//# sourceURL=page.js"];
  import(URL.createObjectURL(new Blob(text, {type: "text/javascript"})));
}
