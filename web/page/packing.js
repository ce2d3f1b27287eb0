// Reads what src/write/html/packing.h writes.

/** @type {(text: string) => Promise<Uint8Array>} */
export async function unpackBytes(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const unzip = new (/** @type {any} */ (globalThis).DecompressionStream)("gzip");
  return new Uint8Array(await new Response(new Response(bytes).body?.pipeThrough(unzip)).arrayBuffer());
}

/** @type {(text: string) => Promise<any>} */
export const unpackJson = async text => JSON.parse(new TextDecoder().decode(await unpackBytes(text)));

export class Varints {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  get done() {
    return this.at >= this.bytes.length;
  }

  unsigned() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  signed() {
    const negative = this.bytes[this.at] & 1, size = Math.floor(this.unsigned() / 2);
    return negative ? -size - 1 : size;
  }
}
