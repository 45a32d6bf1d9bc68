// Values as people type them for `binius verify`. What could mean two things is refused.

import { need } from "../src/base.js";
import { readJson } from "../src/json.js";
import { sizeOf } from "../src/words.js";

/** Turns text, or JSON with text in it, into a value for `expect`. A constant has no shape. */
export function parseValue(value, slot) {
  const { name, shape } = slot;
  if (typeof value === "string" && shape) value = splitList(value.trim().toLowerCase(), name);
  if (Array.isArray(value)) {
    need(shape?.length, `'${name}' needs one word here, not a list`);
    return value.map((item) => parseValue(item, { ...slot, shape: shape.slice(1) }));
  }
  need(typeof value !== "number", `'${name}' must be an integer, not a float`);
  if (typeof value !== "string") return value;
  return shape?.length && !value.startsWith("-") ? parseHex(value, slot) : parseWord(value, slot);
}

function splitList(text, name) {
  if (text.startsWith("[")) return readJson(text, `'${name}'`);
  if (!text.includes(",")) return text;
  const items = text.replace(/,$/, "").split(",");
  const grouped = items.some((item) => /^0\d\d?$/.test(item.trim()));
  need(!grouped, `'${name}' is ambiguous: commas separate words, not thousands or hex bytes`);
  return items;
}

const decimalOrHex = (name) =>
  `'${name}' could be decimal or hex: put 0x before hex, ` +
  "or write decimal words with no leading zeros and commas between them";

function parseWord(written, { name, type }) {
  const text = written.trim().toLowerCase();
  const isInteger = /^([-+]?\d{1,4000}|-?0x[\da-f]+)$/.test(text);
  need(isInteger, `'${name}' must be one integer: in decimal, or in hex after 0x`);
  // Statements write words as hex digits with zeros in front, and people copy those.
  need(!/^0+[1-9]\d+$/.test(text), decimalOrHex(name));
  if (text.startsWith("-")) return -BigInt(text.slice(1));
  // Hex gives a word's bits, so 0xff as an i8 is -1.
  const word = BigInt(text), width = Number(type?.slice(1));
  const areBits = text.startsWith("0x") && type?.startsWith("i") && word < 2 ** width;
  return areBits ? BigInt.asIntN(width, word) : word;
}

function parseHex(text, { name, type }) {
  // Digits alone are hex only where they are many.
  need(!/^[\d\s]+$/.test(text) || /^\d{24,4000}$/.test(text), decimalOrHex(name));
  // Each 0x starts a word, so "0x12 0x34" cannot be the two halves of one.
  const pieces = text.replace(/^0x/, "").split(/\s0x/), digits = 2 * sizeOf(type);
  need(
    pieces.length === 1 || pieces.every((piece) => piece.replace(/\s/g, "").length % digits === 0),
    `'${name}' is ambiguous: put commas between words, or write ${digits} digits for each`,
  );
  return `0x${pieces.join(" ")}`;
}
