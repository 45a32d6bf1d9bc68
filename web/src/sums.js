// The sums that read the whole system: over spans' places, over public rows, and over chips.

import { log, times } from "./base.js";
import { Walk } from "./chips.js";
import { add, addMultiple, addScaled, at, dot, elementsOf, mul, multiples } from "./field.js";
import { ONE, sum, Tensor, vector, ZERO } from "./field.js";
import { COUNTER, eachRun, eachRunInTable, FIRST_CHIP, oddPart } from "./spans.js";

/** Adds up u[number]·element. The low bits of u have tables, and the rest seldom change. */
class Weigher {
  tables = [];
  block = 0;
  partial = vector(1);
  sum = ZERO;

  constructor(u) {
    [this.low, this.high] = [u.expand(6), u.from(6)];
  }

  add(number, from, j) {
    const low = number & 63, block = (number - low) / 64;
    if (block !== this.block) this.moveTo(block);
    addMultiple(this.partial, 0, (this.tables[low] ??= multiples(at(this.low, 4 * low))), from, j);
  }

  moveTo(block) {
    const p = this.partial;
    if (p[0] | p[1] | p[2] | p[3]) {
      this.sum = add(this.sum, mul(at(p, 0), this.high.at(this.block)));
      p[0] = p[1] = p[2] = p[3] = 0;
    }
    this.block = block;
  }

  /** The sum since the last call. */
  take() {
    this.moveTo(this.block);
    const { sum } = this;
    this.sum = ZERO;
    return sum;
  }
}

/**
 * Σ u[number + i]·e[place + stride·i] over i < count, one bit of i at a time. What is left of
 * the sum is another of the same form, on the higher bits, and only a few of those differ.
 */
function walk(u, e, number, place, stride, count) {
  if (!stride) return mul(u.sum(number, count), e.at(place));
  const { odd, twos } = oddPart(stride);
  const factor = (tensor, j, bit) => tensor.factors[j]?.[bit] ?? ONE;
  let base = BigInt(place), weight = ONE;
  for (let j = 0; j < twos; j++, base >>= 1n) weight = mul(weight, factor(e, j, Number(base & 1n)));
  let rests = [{ number, carry: 0, count, weight }];
  for (let j = 0; j < Math.max(u.factors.length, e.factors.length - twos, 1); j++, base >>= 1n) {
    const next = new Map(), low = Number(base & 1n);
    const both = times(4, (bits) => mul(factor(u, j, bits & 1), factor(e, j + twos, bits >> 1)));
    for (const rest of rests) {
      for (let i = 0; i < Math.min(rest.count, 2); i++) {
        const n = rest.number + i, p = low + rest.carry + i * Number(odd);
        const number = Math.floor(n / 2), carry = Math.floor(p / 2);
        const count = Math.ceil((rest.count - i) / 2);
        const weight = mul(rest.weight, both[(n & 1) + 2 * (p & 1)]);
        // Among the rests, two numbers or two counts differ by at most 1.
        const name = 4 * carry + 2 * (number & 1) + (count & 1);
        const before = next.get(name)?.weight ?? ZERO;
        next.set(name, { number, carry, count, weight: add(weight, before) });
      }
    }
    rests = [...next.values()];
  }
  return sum(rests.map((rest) => rest.weight));
}

const worthWalking = (count, stride, walks = 1) =>
  count > 250 && count > 250 * walks * (oddPart(stride).size + 1);

/** Σ u[a row's number]·e[its place], over the rows of those spans that are in chips. */
export function placeSum(layout, spans, u, e) {
  if (!spans.length) return ZERO;
  // A page is 2^15 places, over which only the low part of e changes.
  const weigher = new Weigher(u), low = e.expand(15), high = e.from(15);
  let result = ZERO, page = 0;
  const turnTo = (next) => {
    result = add(result, mul(weigher.take(), high.at(page)));
    page = next;
  };
  for (const span of spans) {
    if (span.buffer < FIRST_CHIP) continue;
    const tables = layout.byChip[span.buffer - FIRST_CHIP];
    eachRunInTable(span, tables, (number, row, stride, count, t) => {
      let place = span.ports[t].start + row - tables[t].first;
      if (worthWalking(count, stride)) {
        result = add(result, walk(u, e, number, place, stride, count));
      } else {
        for (let i = 0; i < count; i++, place += stride) {
          const within = place & 32767;
          if (place - within !== page * 32768) turnTo((place - within) / 32768);
          weigher.add(number + i, low, 4 * within);
        }
      }
    });
  }
  turnTo(0);
  return result;
}

/** Σ u[a row's number]·(its value), over the links' public rows. The statement may be null. */
export function publicSum({ layout, constantBytes }, statement, u, kappa) {
  // The counter's buffer holds one row at a time.
  const counted = new BigUint64Array(1);
  const buffers = [new Uint8Array(counted.buffer), constantBytes, statement];
  const weigher = new Weigher(u), element = vector(1), bytes = new Uint8Array(element.buffer);
  let result = ZERO;
  for (const span of layout.links.sides[1]) {
    const data = buffers[span.buffer - COUNTER], counter = span.buffer === COUNTER;
    if (!data) continue;
    const bits = counter ? log(BigInt(span.high) + 1n) : Infinity;
    for (let c = 0; 16 * c < span.offsets.length; c++) {
      const offsets = span.offsets.subarray(16 * c, 16 * c + 16);
      const load = (row) => {
        if (counter) counted[0] = row;
        const from = counter ? 0 : row;
        for (let j = 0; j < offsets.length; j++) bytes[j] = data[from + offsets[j]];
        return element;
      };
      let part = ZERO;
      const addPart = (weight, row) => (part = add(part, mul(weight, at(load(row), 0))));
      element.fill(0);
      eachRun(span, (number, row, stride, count) => {
        if (!worthWalking(count, stride, stride ? bits : 1)) {
          for (let i = 0; i < count; i++, row += stride) weigher.add(number + i, load(row), 0);
        } else if (!stride) addPart(u.sum(number, count), row);
        else {
          for (let v = 0; v < bits; v++) {
            const hasBit = new Tensor(times(v + 1, (j) => [j < v ? ONE : ZERO, ONE]));
            addPart(walk(u, hasBit, number, row, stride, count), 1n << BigInt(v));
          }
        }
      });
      result = add(result, mul(kappa[c], add(part, weigher.take())));
    }
  }
  return result;
}

/**
 * Step 7's Λ, as its constant and its linear part at B[c, v] = columns[c]·bits[v].
 * `entries` and `factors` are its weights, in the order of docs/recursion.md.
 */
export function chipSum(layout, entries, factors, columns, bits) {
  const [a, b] = [0, 128].map((i) => Int32Array.from(factors.slice(i, i + 128).flat()));
  const walk = new Walk(layout.tables.map((table) => table.chip)), folded = vector(128);
  let constant = ZERO, nextWord = layout.columns, nextPort = nextWord + layout.asserted;
  for (const { chip, column, ports } of layout.tables) {
    const words = (c) => 4 * Math.min(128, chip.bits - 128 * c);
    walk.begin(chip);
    for (let c = 0; c < chip.columns; c++) {
      addScaled(walk.a, 512 * c, entries[column + c], a, 0, words(c));
      addScaled(walk.b, 512 * c, entries[column + c], b, 0, words(c));
    }
    for (const i of chip.assertions) {
      walk.weigh(chip.slot[i], chip.width[i], mul(entries[nextWord++], factors[256]));
    }
    for (const { offsets } of ports) {
      const entry = entries[nextPort++];
      walk.weighString(offsets, (i) => mul(entry, factors[257 + i]));
    }
    constant = add(constant, walk.run());
    for (let c = 0; c < chip.columns; c++) {
      addScaled(folded, 0, columns.at(column + c), walk.z, 512 * c, words(c));
    }
  }
  return { constant, linear: dot(elementsOf(folded), bits) };
}
