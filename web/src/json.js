// JSON as people save it, read exactly: an object is a Map, and an integer is a bigint.

import { fromUtf8, InputError, need } from "./base.js";

/** UTF-16 and UTF-32 show by their byte order mark, or by the zeros in their first character. */
function decode(bytes, what) {
  const [a, b, c, d] = bytes, marked = a + b === 0xff + 0xfe, little = marked ? a > b : a !== 0;
  if (a && b && !marked) return fromUtf8(bytes, what);
  const size = (little ? c + d : a + b) === 0 ? 4 : 2;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let text = "";
  try {
    for (let i = 0; i < bytes.length; i += size) {
      const unit = size === 2 ? view.getUint16(i, little) : view.getUint32(i, little);
      text += String.fromCodePoint(unit);
    }
  } catch {
    throw new InputError(`${what} is not text`);
  }
  return text;
}

export function readJson(data, what) {
  const text = (typeof data === "string" ? data : decode(data, what)).replace(/^\ufeff/, "");
  try {
    JSON.parse(text);
  } catch {
    throw new InputError(`${what} is not JSON`);
  }
  // The syntax is right, so commas and colons say nothing.
  const tokens = text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g);
  const next = () => tokens.next().value[0];
  const read = (token, depth) => {
    need(depth < 64, `${what} is nested too deeply`);
    if (token !== "[" && token !== "{") {
      return /^-?\d{1,4000}$/.test(token) ? BigInt(token) : JSON.parse(token);
    }
    const items = [], object = new Map();
    for (let item; (item = next()) !== "]" && item !== "}"; ) items.push(read(item, depth + 1));
    if (token === "[") return items;
    for (let i = 0; i < items.length; i += 2) {
      need(!object.has(items[i]), `${what} has the key '${items[i]}' twice`);
      object.set(items[i], items[i + 1]);
    }
    return object;
  };
  return read(next(), 0);
}
