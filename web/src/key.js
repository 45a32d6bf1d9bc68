// Reads and checks a key, as docs/formats.md gives it.

import { blake3, concatBytes, InputError, limit, need, Reader } from "./base.js";
import { same, startsWith, total, USE_PYTHON, utf8, wellFormed } from "./base.js";
import { readChip, WIDTHS } from "./chips.js";
import { layOut } from "./layout.js";
import { FIRST_CHIP, readSpan, stepsOf } from "./spans.js";
import { bytesOf, checkShape } from "./words.js";

export const MOST_KEY_BYTES = 2 ** 30;
export const DAMAGED = "the key is damaged: it does not end with its own hash";

export function readKey(bytes) {
  need(startsWith(bytes, "BNVKEY\0\n"), "the key is not a binius-py key");
  const reader = new Reader(bytes, "the key", InputError);
  reader.skip(8);
  const version = reader.u32();
  need(version !== 1, `the key has format version 1: ${USE_PYTHON}`);
  need(version === 2, `the key has format version ${version}, and this release reads only 2`);
  const terms = readInterface(reader), system = readSystem(reader, terms.statementBytes);
  const fingerprint = blake3(bytes.subarray(12, reader.at), { context: utf8("binius-py 2 key") });
  const batch = reader.u8(), identity = identityOf(fingerprint, terms.demands, batch === 1);
  need(batch <= 1 && same(bytes.subarray(reader.at), identity), DAMAGED);
  return { ...terms, ...system, fingerprint, identity, layout: layOut(system) };
}

function identityOf(fingerprint, demands, batch) {
  // Python sorts by code points, and JavaScript by halves of them.
  const points = (name) => `${[...name].map((c) => c.codePointAt(0).toString(16).padStart(6))}`;
  const sorted = [...new Set(demands)].sort((a, b) => (points(a) < points(b) ? -1 : 1));
  const escaped = (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const names = sorted.map((name) => JSON.stringify(name).replace(/[^ -~]/g, escaped));
  const text = utf8(`[[${names.join(", ")}], ${batch}]`);
  return blake3(concatBytes(fingerprint, text), { context: utf8("binius-py key identity") });
}

function readInterface(reader) {
  const security = reader.u8(), demands = reader.each(reader.text);
  wellFormed(security >= 100 && security <= 128, "its security is out of range");
  const readSlot = () => {
    const name = reader.text(), code = reader.u8(), width = code & 127;
    wellFormed(WIDTHS.includes(width) && code !== 129, "an input or an output has an unknown type");
    const shape = checkShape(reader.list(), "a shape");
    return { name, type: (code & 128 ? "i" : "u") + width, shape };
  };
  const [secret, inputs, outputs] = [0, 1, 2].map(() => reader.each(readSlot));
  const constants = reader.each(() => {
    const name = reader.text(), value = reader.text();
    wellFormed(/^(0|-?[1-9]\d{0,19})$/.test(value), "a constant is not a number");
    return { name, value: BigInt(value) };
  });
  const namesOf = (slots) => new Set(slots.map((slot) => slot.name));
  for (const slots of [[...secret, ...inputs, ...constants], outputs]) {
    wellFormed(namesOf(slots).size === slots.length, "its interface has a name twice");
  }
  const shown = [...inputs, ...outputs], names = namesOf(shown);
  wellFormed(demands.every((name) => names.has(name)), "it demands what is not public");
  const statementBytes = total(shown, bytesOf);
  limit(statementBytes, 2 ** 28, "public bytes");
  return { security, demands, private: secret, public: inputs, outputs, constants, statementBytes };
}

function readSystem(reader, statementBytes) {
  const constantBytes = reader.take(reader.u32()), chips = reader.each(() => readChip(reader));
  limit(total(chips, (chip) => chip.rows), 2 ** 26, "rows");
  limit(total(chips, (chip) => chip.rows * chip.bits), 2 ** 36, "committed bits");
  const span = () => readSpan(reader, chips, [constantBytes.length, statementBytes]);
  // A relation is a few sides, and a side is a list of spans.
  const links = reader.each(() => [[span()], [span()]]);
  const shuffles = reader.each(() => [reader.each(span), reader.each(span)]);
  const products = reader.each(() => [[span()], [span()], [span()]]);
  for (const sides of links) checkRelation(sides, sides[0]);
  for (const sides of [...shuffles, ...products]) checkRelation(sides, sides.flat());
  wellFormed(products.every(([[a]]) => a.offsets.length === 16), "a product is not of elements");
  const steps = total([links, shuffles, products].flat(3), stepsOf);
  limit(steps, 2 ** 29, "steps to verify the circuit's spans");
  return { constantBytes, chips, links, shuffles, products };
}

export const rowsOf = (side) => total(side, (span) => span.count);

function checkRelation(sides, inChips) {
  const rows = rowsOf(sides[0]);
  wellFormed(rows > 0 && sides.every((side) => rowsOf(side) === rows), "sides differ in rows");
  const fits = (span) => span.offsets.length === sides[0][0].offsets.length;
  wellFormed(sides.every((side) => side.every(fits)), "sides differ in bytes");
  wellFormed(inChips.every((span) => span.buffer >= FIRST_CHIP), "a side has public bytes");
}
