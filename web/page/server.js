// Asking `sonde view`, and saying so on the page when it does not answer.
import {element} from "./dom.js";

const GONE = "The server has gone, so nothing more can be shown. Run sonde view again, and open its new address.";

/** @param {string} message */
function failure(message) {
  document.getElementById("server-failure")?.remove();
  document.body.append(element("p", {id: "server-failure", role: "alert"}, message));
  return new Error(message);
}

/** @type {(path: string, parameters?: Record<string, string | number | number[]>) => Promise<ArrayBuffer>} */
export async function askBytes(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, String(value)]));
  let response, body;
  try {
    // The page's own address holds the token.
    response = await fetch(`${path}?${query}`);
    body = await response.arrayBuffer();
  } catch {
    throw failure(GONE);
  }
  if (response.status === 403) throw failure(GONE); // another run has its port
  if (!response.ok) throw failure(`The server could not answer: ${new TextDecoder().decode(body)}`);
  document.getElementById("server-failure")?.remove();
  return body;
}

/** @type {(path: string, parameters?: Record<string, string | number | number[]>) => Promise<any>} */
export async function ask(path, parameters = {}) {
  return JSON.parse(new TextDecoder().decode(await askBytes(path, parameters)));
}

/** @type {(value: number) => string} as the server takes it: a 64-bit integer */
export const whole = value => BigInt(Math.max(-(2 ** 62), Math.min(Math.round(value), 2 ** 62))).toString();
