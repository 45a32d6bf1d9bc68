// A chip: its form in a key, its checks, and the walk backwards through it.

import { limit, wellFormed } from "./base.js";
import { add, addAt, addWords, at, timesX, vector, ZERO } from "./field.js";

const INPUT = 0, CONST = 1, XOR = 2, AND = 3, ADD = 4, CARRY = 5, MASK = 6;
const SHL = 7, SHR = 8, ROTL = 9, CAST = 10, SPREAD = 11;
const USES = ["", "k", "xy", "xy", "xyk", "x", "xk", "xk", "xk", "xk", "x", "x"];

export const WIDTHS = [64, 32, 16, 8, 1];

export function readChip(reader) {
  const rows = reader.u32();
  const [firstTables, ...lists] = Array.from({ length: 8 }, () => reader.list());
  const [op, width, x, y, k, outputs, assertions] = lists;
  wellFormed(firstTables.length <= 2, "a chip has too many first tables");
  const taken = firstTables.reduce((sum, h) => sum + 2 ** Number(h), 0);
  wellFormed(taken < rows, "a chip has no rows past its first tables");
  for (const list of lists) limit(list.length, 2 ** 22, "operations in a chip");
  wellFormed([width, x, y, k].every((list) => list.length === op.length), "columns differ");
  for (let i = 0; i < op.length; i++) checkNode(i, lists);
  wellFormed(op.includes(INPUT), "a chip has no input");
  wellFormed([...outputs, ...assertions].every((i) => i < op.length), "a word does not exist");
  return new Chip(rows, firstTables, ...lists);
}

function checkNode(i, lists) {
  const ops = lists[0], widths = lists[1];
  const op = ops[i], width = widths[i], x = lists[2][i], y = lists[3][i], k = lists[4][i];
  const uses = USES[op];
  wellFormed(uses !== undefined, "a node has an unknown operation");
  wellFormed(WIDTHS.includes(width), "a node has an unknown width");
  const hasX = uses[0] === "x", hasY = uses[1] === "y", hasK = uses.endsWith("k");
  wellFormed((hasX || !x) && (hasY || !y) && (hasK || !k), "a node has a field it does not use");
  wellFormed((!hasX || x < i) && (!hasY || y < i), "a node uses a word that is not before it");
  if (op === CARRY) wellFormed(width === 1 && ops[x] === ADD, "a carry is not an adder's bit");
  else if (op === SPREAD) wellFormed(widths[x] === 1, "a spread word is not one bit");
  else if (hasX && op !== CAST) wellFormed(widths[x] === width, "a node mixes widths");
  if (hasY) wellFormed(widths[y] === width, "a node mixes widths");
  if (op === ADD) wellFormed(k < i && widths[k] === 1, "a carry-in is not an earlier bit");
  else if (op >= SHL && op <= ROTL) wellFormed(k > 0 && k < width, "a shift is out of range");
  else wellFormed(k < 2 ** width, "a constant does not fit its width");
}

class Chip {
  constructor(rows, firstTables, op, width, x, y, k, outputs, assertions) {
    Object.assign(this, { rows, firstTables, op, width, assertions });
    [this.x, this.y] = [new Int32Array(x), new Int32Array(y)];
    // Each k as two words.
    this.k = new Int32Array(2 * k.length);
    if (k instanceof BigUint64Array) this.k.set(new Int32Array(k.buffer));
    else for (let i = 0; i < k.length; i++) this.k[2 * i] = k[i];

    // Where each word's weights are in the walk. An adder has one more, for its carry out.
    this.slot = new Int32Array(op.length + 1);
    const committed = new Map(WIDTHS.map((w) => [w, []])), inputs = [];
    for (let i = 0; i < op.length; i++) {
      this.slot[i + 1] = this.slot[i] + 4 * (width[i] + (op[i] === ADD));
      if (op[i] === INPUT || op[i] === AND || op[i] === ADD) committed.get(width[i]).push(i);
      if (op[i] === INPUT) inputs.push(i);
    }
    this.position = new Int32Array(op.length);
    this.bits = 0;
    for (const i of [...committed.values()].flat()) {
      this.position[i] = this.bits;
      this.bits += width[i];
    }
    this.columns = Math.ceil(this.bits / 128);
    this.shown = [...inputs, ...outputs];
    this.recordBytes = this.layRecord(() => {});
  }

  /** Calls visit(word, its first byte in the record, its bytes), and returns the record's size. */
  layRecord(visit) {
    let end = 0;
    for (const i of this.shown) {
      const size = Math.ceil(this.width[i] / 8), start = size * Math.ceil(end / size);
      visit(i, start, size);
      end = start + size;
    }
    return 16 * Math.ceil(end / 16);
  }
}

export const BLINDING = new Chip(
  256,
  [],
  ...[
    [0, 0, 0, 0, 0, 0, CONST, AND, AND],
    Array(9).fill(64),
    [0, 0, 0, 0, 0, 0, 0, 0, 1],
    [0, 0, 0, 0, 0, 0, 0, 6, 6],
    Array(9).fill(0),
    [],
    [],
  ].map((list) => Uint8Array.from(list)),
);

/** Writes a weighted sum of one row's bits as weights on its committed bits, and a constant. */
export class Walk {
  /** Its vectors hold the weights on the words, on both operands, and on the committed bits. */
  constructor(chips) {
    const room = (size) => vector(chips.reduce((most, chip) => Math.max(most, size(chip)), 0));
    this.words = room((chip) => chip.slot.at(-1) / 4);
    [this.a, this.b, this.z] = [0, 1, 2].map(() => room((chip) => chip.bits));
  }

  begin(chip) {
    this.chip = chip;
    this.words.fill(0, 0, chip.slot.at(-1));
    for (const weights of [this.a, this.b, this.z]) weights.fill(0, 0, 4 * chip.bits);
    // Each byte of the record has a slot, and 0, 1 or 8 bits.
    const record = (this.record = new Int32Array(2 * chip.recordBytes));
    chip.layRecord((i, start, size) => {
      for (let j = 0; j < size; j++) {
        record[2 * (start + j)] = chip.slot[i] + 32 * j;
        record[2 * (start + j) + 1] = Math.min(chip.width[i], 8);
      }
    });
  }

  /** Gives bit v of the slot weight·x^v, for `bits` bits. Returns weight·x^span. */
  weigh(slot, bits, weight, span = bits) {
    for (let v = 0; v < span; v++, weight = timesX(weight)) {
      if (v < bits) addAt(this.words, slot + 4 * v, weight);
    }
    return weight;
  }

  /** Each 16 of the record's bytes at these offsets are an element, with its own weight. */
  weighString(offsets, weightOf) {
    for (let j = 0, weight; j < offsets.length; j++) {
      const slot = this.record[2 * offsets[j]], bits = this.record[2 * offsets[j] + 1];
      weight = this.weigh(slot, bits, j % 16 ? weight : weightOf(j / 16), 8);
    }
  }

  /** Fills z, and returns the constant. */
  run() {
    const { words, a, b, z } = this, { op, width, x, y, k, slot, position } = this.chip;
    let constant = ZERO;
    for (let i = op.length - 1; i >= 0; i--) {
      const own = slot[i], toX = slot[x[i]], toY = slot[y[i]];
      const size = 4 * width[i], p = 4 * position[i], shift = 4 * k[2 * i];
      switch (op[i]) {
        case INPUT:
          for (let j = 0; j < size; j++) z[p + j] = words[own + j] ^ a[p + j] ^ b[p + j];
          break;
        case AND:
          addWords(z, p, words, own, size);
          addWords(words, toX, a, p, size);
          addWords(words, toY, b, p, size);
          break;
        case ADD:
          // Each weight turns into that of the carry at its bit, with those of all later carries.
          for (let j = size - 1; j >= 0; j--) {
            const weight = words[own + j];
            words[toX + j] ^= weight ^ a[p + j];
            words[toY + j] ^= weight ^ b[p + j];
            z[p + j] = words[own + j + 4];
            words[own + j] = z[p + j] ^ weight ^ a[p + j] ^ b[p + j];
          }
          addWords(words, slot[k[2 * i]], words, own, 4);
          break;
        case CARRY:
          addWords(words, toX + 4 * width[x[i]], words, own, 4);
          break;
        case XOR:
          addWords(words, toX, words, own, size);
          addWords(words, toY, words, own, size);
          break;
        case CONST:
        case MASK:
          for (let v = 0; v < width[i]; v++) {
            if (!((k[2 * i + (v >> 5)] >>> v) & 1)) continue;
            if (op[i] === MASK) addWords(words, toX + 4 * v, words, own + 4 * v, 4);
            else constant = add(constant, at(words, own + 4 * v));
          }
          break;
        case SHR:
          addWords(words, toX + shift, words, own, size - shift);
          break;
        case ROTL:
          addWords(words, toX + size - shift, words, own, shift); // falls through
        case SHL:
          addWords(words, toX, words, own + shift, size - shift);
          break;
        case CAST:
          addWords(words, toX, words, own, Math.min(size, 4 * width[x[i]]));
          break;
        case SPREAD:
          for (let j = 0; j < size; j++) words[toX + (j & 3)] ^= words[own + j];
      }
    }
    return constant;
  }
}
