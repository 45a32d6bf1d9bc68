// Errors, bytes and counts.

// A path needs no import map, which a worker cannot have. The package bundles these files.
export { blake3 } from "../node_modules/@noble/hashes/blake3.js";
export { bytesToHex, concatBytes, hexToBytes } from "../node_modules/@noble/hashes/utils.js";

export class InvalidProof extends Error {
  name = "InvalidProof";
}

export class InputError extends Error {
  name = "InputError";
}

export function check(condition, reason) {
  if (!condition) throw new InvalidProof(reason);
}

export function need(condition, reason) {
  if (!condition) throw new InputError(reason);
}

export function wellFormed(condition, defect) {
  if (!condition) throw new InputError(`the key is malformed: ${defect}`);
}

export function limit(count, most, what) {
  if (count > most) throw new InputError(`too many ${what}: ${count}, and the limit is ${most}`);
}

export const USE_PYTHON = "check it with `binius verify`, of the Python package binius-py";

export const utf8 = (text) => new TextEncoder().encode(text);
export const same = (a, b) => a.length === b.length && a.every((x, i) => x === b[i]);
export const startsWith = (bytes, text) => same(bytes.subarray(0, text.length), utf8(text));
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
export const total = (items, size) => items.reduce((sum, item) => sum + size(item), 0);

/** The least k ≥ 0 with 2^k ≥ n, for a number or a bigint. */
export const log = (n) => (n > 1 ? (BigInt(n) - 1n).toString(2).length : 0);

/** Refuses only what Python does, which lets a lone surrogate pass. */
export function fromUtf8(bytes, what) {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  let [text, from] = ["", 0];
  try {
    for (let i = -1; (i = bytes.indexOf(0xed, i + 1)) >= 0; ) {
      if (bytes[i + 1] >> 5 !== 5 || bytes[i + 2] >> 6 !== 2) continue;
      text += decoder.decode(bytes.subarray(from, i));
      text += String.fromCharCode(0xd000 | ((bytes[i + 1] & 63) << 6) | (bytes[i + 2] & 63));
      from = i + 3;
    }
    return text + decoder.decode(bytes.subarray(from));
  } catch (error) {
    throw error instanceof TypeError ? new InputError(`${what} is not UTF-8`) : error;
  }
}

/** Takes little-endian fields from bytes. `Failure` is the error if they run out. */
export class Reader {
  at = 0;

  constructor(bytes, what, Failure) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    Object.assign(this, { bytes, what, Failure });
  }

  skip(count) {
    if (count > this.bytes.length - this.at) throw new this.Failure(`${this.what} ends too early`);
    return (this.at += count) - count;
  }

  take = (count) => this.bytes.subarray(this.skip(count), this.at);
  u8 = () => this.bytes[this.skip(1)];
  u32 = () => this.view.getUint32(this.skip(4), true);
  i64 = () => this.view.getBigInt64(this.skip(8), true);
  text = () => fromUtf8(this.take(this.u32()), `a name in ${this.what}`);

  each(read) {
    const items = [];
    for (let count = this.u32(); count > 0; count--) items.push(read());
    return items;
  }

  list() {
    const [size, count] = [this.u8(), this.u32() + this.u32() * 2 ** 32];
    const Type = LISTS[size];
    wellFormed(Type, "a list has no known form");
    const bytes = this.take(size * count);
    if (size === 1) return bytes;
    const [list, least] = [new Type(bytes.slice().buffer), 2 ** (4 * size)];
    wellFormed(list.some((n) => n >= least), "a list's numbers have the wrong size");
    return list;
  }
}

const LISTS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };
