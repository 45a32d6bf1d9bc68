// Arrays of words, as a statement holds them and as a verifier gives them. Each is a type, a shape
// and `hex`, in lower case.

import { bytesToHex, hexToBytes, limit, need, same } from "./base.js";

export const ARRAYS = new Map(
  Object.entries({
    u1: Uint8Array, u8: Uint8Array, u16: Uint16Array, u32: Uint32Array, u64: BigUint64Array,
    i8: Int8Array, i16: Int16Array, i32: Int32Array, i64: BigInt64Array,
  }),
);

export const sizeOf = (type) => ARRAYS.get(type).BYTES_PER_ELEMENT;
const countOf = (shape) => shape.reduce((count, length) => count * length, 1);
export const bytesOf = ({ type, shape }) => sizeOf(type) * countOf(shape);

export function checkShape(lengths, what) {
  limit(lengths.length, 16, `axes in ${what}`);
  const shape = Array.from(lengths, Number);
  limit(countOf(shape.filter(Boolean)), 2 ** 33, `words in ${what}`);
  return shape;
}

/** The words' bytes, each word's lowest first. */
export function littleEndian({ type, hex }) {
  const bytes = hexToBytes(hex), last = sizeOf(type) - 1;
  return last ? bytes.map((_, i) => bytes[i ^ last]) : bytes;
}

/** The white space that may end the text is Python's. */
export function fromHex(text, { name, type, shape }) {
  const pieces = text.replace(/^[\s\x1c-\x1f\x85]*(0x)?/i, "").split(/[\t-\r ]+/);
  pieces.push(pieces.pop().replace(/(?<![\s\x1c-\x1f\x85])[\s\x1c-\x1f\x85]+$/, ""));
  const isHex = pieces.every((piece) => piece.length % 2 === 0 && !/[^\da-f]/i.test(piece));
  need(isHex, `'${name}' is not hex, with two digits for each byte`);
  const hex = pieces.join("").toLowerCase(), words = hex.length / 2 / sizeOf(type);
  need(words === countOf(shape), `'${name}' has ${words} words, and must have ${countOf(shape)}`);
  const areBits = type !== "u1" || hexToBytes(hex).every((byte) => byte <= 1);
  need(areBits, `each bit of '${name}' must be 00 or 01`);
  return { type, shape, hex };
}

export function toInteger(value, name) {
  const exact = typeof value === "bigint" || Number.isSafeInteger(value);
  need(exact, `'${name}' must be an exact integer`);
  return BigInt(value);
}

/** Reads an expected value for a slot of the key. Hex or a typed array fills the slot's shape. */
export function toWords(value, slot) {
  const { name, type, shape } = slot;
  if (typeof value === "string" && value.startsWith("0x")) return fromHex(value, slot);
  if (value instanceof Uint8Array && type.endsWith("8")) return fromHex(bytesToHex(value), slot);
  if (ArrayBuffer.isView(value)) return fromHex(toWords([...value], slot).hex, slot);
  if (Array.isArray(value)) {
    const rows = Array.from(value, (item) => toWords(item, { name, type, shape: shape.slice(1) }));
    const inner = rows[0]?.shape ?? [];
    need(rows.every((row) => same(row.shape, inner)), `'${name}' has rows of different lengths`);
    return { type, shape: [rows.length, ...inner], hex: rows.map((row) => row.hex).join("") };
  }
  const word = toInteger(type === "u1" && typeof value === "boolean" ? +value : value, name);
  const bits = BigInt.asUintN(type.slice(1), word);
  const fits = word === (type[0] === "i" ? BigInt.asIntN(type.slice(1), word) : bits);
  need(fits, `'${name}' has a value outside ${type}'s range`);
  return { type, shape: [], hex: bits.toString(16).padStart(2 * sizeOf(type), "0") };
}
