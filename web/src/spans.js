// A span: its form in a key, its checks, and its runs. The counter's rows are bigints.

import { log, wellFormed } from "./base.js";

export const COUNTER = -1, CONSTANTS = 0, STATEMENT = 1, FIRST_CHIP = 2;

/** `sizes` has the bytes of the constants and of the statement. */
export function readSpan(reader, chips, sizes) {
  const buffer = reader.u32() | 0, chip = chips[buffer - FIRST_CHIP];
  const Row = buffer === COUNTER ? BigInt : Number;
  const { list, start, axes, count, low, high } =
    reader.bytes[reader.at] ? readList(reader) : readLattice(reader, Row);
  const offsets = reader.list();
  const last = Number(extremes(offsets)[1]);
  // With no offsets or no such buffer, each of these comparisons is false.
  let fits = Number(high) + last < sizes[buffer];
  if (chip) fits = high < chip.rows && last < chip.recordBytes;
  if (buffer === COUNTER) fits = high < 2 ** 63 && last < 8;
  wellFormed(low >= 0 && fits, "a span is empty or out of range");
  return { list, start, axes, count, low, high, buffer, offsets, Row, first: 0, ports: null };
}

function extremes(list) {
  let low = list[0], high = low;
  for (let i = 1; i < list.length; i++) {
    if (list[i] < low) low = list[i];
    if (list[i] > high) high = list[i];
  }
  return [low, high];
}

function readList(reader) {
  const list = reader.list();
  wellFormed(!isLattice(list), "a span lists no rows, or regular ones");
  const [low, high] = extremes(list);
  return { list, start: 0, axes: [], count: list.length, low, high };
}

/** The last axis is as long as the list's first even steps, and so on with each run's first row. */
function isLattice(list) {
  for (let step = 1, size; step < list.length; step = size) {
    const stride = list[step] - list[0], isEven = (i) => list[i] - list[i - step] === stride;
    for (size = 2 * step; size < list.length && isEven(size); ) size += step;
    if (list.length % size) return false;
    for (let i = size; i < list.length; i += step) if (i % size && !isEven(i)) return false;
  }
  return true;
}

function readLattice(reader, Row) {
  reader.skip(1);
  const rank = reader.u8(), start = reader.i64(), axes = [];
  let rows = 1, low = start, high = start, outer;
  while (axes.length < rank) {
    const count = reader.i64(), stride = reader.i64(), reach = (count - 1n) * stride;
    wellFormed(count > 1 && outer !== count * stride, "a span has an axis that it does not need");
    if (reach < 0) low += reach;
    else high += reach;
    rows *= Number(count);
    outer = stride;
    axes.push([Number(count), Row(stride)]);
  }
  return { list: null, start: Row(start), axes, count: rows, low: Row(low), high: Row(high) };
}

export function oddPart(stride) {
  let odd = BigInt(stride), twos = 0;
  for (; odd && !(odd & 1n); odd >>= 1n) twos++;
  return { odd, twos, size: Math.abs(Number(odd)) };
}

/** What a span counts towards a key's limit on work. */
export function stepsOf({ list, axes, count, buffer, offsets, high }) {
  if (list) return 0;
  const [length, stride] = axes.at(-1) ?? [1, 0];
  const perRow = buffer < FIRST_CHIP ? 1 + (offsets.length >> 3) : 1;
  if (axes.length > 1 && length < 8) return count * (7 + perRow);
  let walk = 64 * (oddPart(stride).size + 1);
  if (stride && buffer === COUNTER) walk *= log(high + 1n);
  else if (stride && buffer < FIRST_CHIP) walk = Infinity;
  return (count / length) * (56 + perRow * Math.min(length, walk));
}

/** Calls visit(number, row, stride, count) for each run along the last axis. */
export function eachRun({ list, start, axes, first, Row }, visit) {
  if (list) {
    for (let i = 0, still = Row(0); i < list.length; i++) visit(first + i, Row(list[i]), still, 1);
    return;
  }
  let number = first;
  const descend = (axis, row) => {
    const count = axes[axis][0], stride = axes[axis][1];
    if (axis + 1 === axes.length) visit((number += count) - count, row, stride, count);
    else for (let i = 0; i < count; i++, row += stride) descend(axis + 1, row);
  };
  if (axes.length) descend(0, start);
  else visit(first, start, Row(0), 1);
}

/** As `eachRun`, with each run cut to one of the chip's tables, whose index comes last. */
export function eachRunInTable(span, tables, visit) {
  eachRun(span, (number, row, stride, count) => {
    while (count > 0) {
      let t = 0;
      while (row >= tables[t].end) t++;
      const room = stride > 0 ? tables[t].end - 1 - row : row - tables[t].first;
      const taken = stride ? Math.min(count, Math.floor(room / Math.abs(stride)) + 1) : count;
      visit(number, row, stride, taken, t);
      number += taken;
      row += stride * taken;
      count -= taken;
    }
  });
}
