// Where a system's tables, ports and numbered rows lie.

import { limit, log, times, total } from "./base.js";
import { BLINDING } from "./chips.js";
import { eachRunInTable, FIRST_CHIP } from "./spans.js";

function tablesOf(chip) {
  const tables = [];
  for (let first = 0; first < chip.rows; first = tables.at(-1).end) {
    const left = chip.rows - first;
    const wasteful = 2 ** log(left) - left > Math.max(chip.rows >> 5, 8);
    const h = chip.firstTables[tables.length] ?? log(left) - wasteful;
    tables.push({ chip, h, first, end: first + 2 ** h, ports: new Map(), column: 0, start: 0 });
  }
  return tables;
}

/** Numbers the rows of some relations, and lists the spans of each side. */
function numbered(relations, width) {
  const sides = times(width, (side) => relations.flatMap((relation) => relation[side]));
  let count;
  for (const spans of sides) {
    count = 0;
    for (const span of spans) span.first = (count += span.count) - span.count;
    limit(count, 2 ** 36, "linked rows");
  }
  return { sides, count };
}

function compareLists(a, b) {
  const i = a.findIndex((x, j) => x !== b[j]);
  return i < 0 || i === b.length ? a.length - b.length : a[i] - b[i];
}

/** `chunks` is the number of elements in the longest port's string. */
export function layOut(key) {
  const byChip = [...key.chips, BLINDING].map(tablesOf);
  const tables = byChip.flat().sort((a, b) => b.h - a.h);
  const links = numbered(key.links, 2), shuffles = numbered(key.shuffles, 2);
  const products = numbered(key.products, 3);

  for (const span of [links, shuffles, products].flatMap((each) => each.sides.flat())) {
    if (span.buffer < FIRST_CHIP) continue;
    const own = byChip[span.buffer - FIRST_CHIP], name = span.offsets.join();
    const touch = (t) => {
      const { ports } = own[t];
      if (!ports.has(name)) ports.set(name, { offsets: span.offsets, start: 0 });
      return ports.get(name);
    };
    // The span's port in each of its chip's tables.
    span.ports = [];
    const lowest = own.findIndex((table) => span.low < table.end);
    if (span.high < own[lowest].end) span.ports[lowest] = touch(lowest);
    else eachRunInTable(span, own, (number, row, stride, count, t) => (span.ports[t] ??= touch(t)));
  }

  let columns = 0, size = 0, places = 0, chunks = 0;
  for (const table of tables) {
    [table.column, table.start] = [columns, size];
    columns += table.chip.columns;
    size += table.chip.columns * 2 ** table.h;
    table.ports = [...table.ports.values()].sort((a, b) => compareLists(a.offsets, b.offsets));
    for (const port of table.ports) {
      port.start = places;
      places += 2 ** table.h;
      chunks = Math.max(chunks, Math.ceil(port.offsets.length / 16));
    }
  }
  limit(places, 2 ** 36, "values of ports");
  const asserted = total(tables, (table) => table.chip.assertions.length);
  return { byChip, tables, columns, size, places, chunks, asserted, links, shuffles, products };
}

/** For each of the table's columns, the tensor's entry for the bits of its start from h on. */
export const startsOf = ({ chip, h, start }, tensor) =>
  times(chip.columns, (c) => tensor.from(h).at(start / 2 ** h + c));
