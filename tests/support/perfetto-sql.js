// Runs SQL against a trace with the WebAssembly trace processor of a Perfetto UI build.
// usage: node perfetto-sql.js UI_FOLDER TRACE SQL
// The last line of output is the rows, as a JSON array of objects. Any error gives exit status 1.
'use strict';
/** @type {any} Node's own types are not installed. */
const node = globalThis;
// @ts-ignore
const [fs, path, vm] = ['fs', 'path', 'vm'].map(name => require(name));
const Bytes = node.Buffer;
const [folder, trace, sql] = node.process.argv.slice(2);

// Protobuf

function varint(value) {
  const bytes = [];
  for (; value > 127; value = Math.floor(value / 128)) bytes.push(value % 128 | 128);
  return Bytes.from([...bytes, value]);
}

const numberField = (number, value) => Bytes.concat([varint(number * 8), varint(value)]);
const bytesField = (number, bytes) => Bytes.concat([varint(number * 8 + 2), varint(bytes.length), bytes]);

function readVarint(cursor) {
  for (let value = BigInt(0), shift = 0; ; shift += 7) {
    const byte = cursor.bytes[cursor.at++];
    value |= BigInt(byte & 127) << BigInt(shift);
    if (byte < 128) return value;
  }
}

// The values of every field with this number.
function fields(bytes, number) {
  const values = [];
  for (const cursor = {bytes, at: 0}; cursor.at < bytes.length;) {
    const tag = Number(readVarint(cursor)), wire = tag & 7;
    const size = wire === 2 ? Number(readVarint(cursor)) : {1: 8, 5: 4}[wire];
    const value = wire === 0 ? readVarint(cursor) : bytes.subarray(cursor.at, cursor.at += size);
    if (tag >> 3 === number) values.push(value);
  }
  return values;
}

// The processor's protocol

const APPEND = 1, FINISH = 2, QUERY = 3;
let replies = [], sequence = 0;
const port = {postMessage: reply => replies.push(Bytes.from(reply)), onmessage: null};

function checkErrors(message, number) {
  for (const text of fields(message, number).filter(text => text.length)) {
    console.error(`error: ${text}`);
    node.process.exit(1);
  }
}

// A method's argument is field 100 + method, and its results are field 200 + method.
function call(method, argument) {
  const parts = [numberField(1, sequence++), numberField(2, method)];
  if (argument) parts.push(bytesField(100 + method, argument));
  replies = [];
  port.onmessage({data: bytesField(1, Bytes.concat(parts))});
  const messages = fields(Bytes.concat(replies), 1);
  messages.forEach(message => checkErrors(message, 5));
  const results = messages.flatMap(message => fields(message, 200 + method));
  results.forEach(result => checkErrors(result, 2));
  return results;
}

// Each cell as JSON text, which keeps all 64 bits of an integer.
function cellsOf(batch) {
  const [types, integers, reals, texts] = [1, 2, 3, 5].map(number => Bytes.concat(fields(batch, number)));
  const cursor = {bytes: integers, at: 0}, strings = String(texts).split('\0'), blobs = fields(batch, 4);
  let real = 0, string = 0;
  return Array.from(types, type => {
    if (type === 2) return String(BigInt.asIntN(64, readVarint(cursor)));
    if (type === 3) return JSON.stringify(reals.readDoubleLE(8 * real++));
    if (type === 4) return JSON.stringify(strings[string++]);
    return type === 5 ? JSON.stringify(blobs.shift().toString('hex')) : 'null';
  });
}

function run() {
  node.onmessage({data: port});
  const file = fs.openSync(trace, 'r'), piece = Bytes.alloc(16 << 20);
  for (let size; (size = fs.readSync(file, piece)) > 0;) call(APPEND, piece.subarray(0, size));
  call(FINISH);

  const results = call(QUERY, bytesField(1, Bytes.from(sql)));
  const keys = results.flatMap(result => fields(result, 1)).map(name => JSON.stringify(String(name)));
  const cells = results.flatMap(result => fields(result, 3)).flatMap(cellsOf), rows = [];
  for (let at = 0; at < cells.length; at += keys.length)
    rows.push(`{${keys.map((key, column) => `${key}:${cells[at + column]}`).join()}}`);
  console.log(`[${rows.join()}]`);
}

// The bundle expects a web worker. This one's only "network" is the UI's folder.
class FolderRequest {
  open(method, url) { this.file = path.join(folder, path.basename(url)); }
  send() { this.response = fs.readFileSync(this.file); }
}
Object.assign(node, {self: node, XMLHttpRequest: FolderRequest, importScripts() {}, location: {href: ''}});
vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));
node.setImmediate(run);
