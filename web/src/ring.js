// Step 8. As φ respects XOR, it is enough to know each bit's part of a sum, and the φ(x^v).

import { times } from "./base.js";
import { add, addAt, addScaled, elementsOf, eq, mul, ONE } from "./field.js";
import { sum, timesX, vector } from "./field.js";
import { startsOf } from "./layout.js";

const orbit = (count, first, next) => times(count, (i) => (first = i ? next(first) : first));
const timesBasis = (a) => orbit(128, a, timesX);

/** x, x², x⁴ and so on. */
export const squares = (count) => orbit(count, timesX(ONE), (a) => mul(a, a));

/** Each φ(x^v), for φ's coefficients c. */
export function phiAtBasis(c) {
  const conjugates = squares(128);
  return orbit(128, c, (terms) => terms.map((term, j) => mul(term, conjugates[j]))).map(sum);
}

/** Entry v has bit v of each of the 128 elements. */
export const transpose = (elements) => elementsOf(outer(elements, timesBasis(ONE)));

/** Adds each of `values` to the entries v, of 128, at which its counterpart in `keys` has a 1. */
function outer(keys, values, entries = vector(128)) {
  keys.forEach((key, i) => {
    for (let word = 0; word < 4; word++) {
      for (let rest = key[word]; rest !== 0; rest ^= rest & -rest) {
        addAt(entries, 128 * word + 4 * (31 - Math.clz32(rest & -rest)), values[i]);
      }
    }
  });
  return entries;
}

/** For each v, the extension of bit v of H. Horner's rule takes in the tallest tables first. */
export function extendH({ tables }, columns, r, point) {
  const starts = eq(point);
  let entries = vector(128);
  for (let h = tables[0].h; ; h--) {
    for (const table of tables.filter((table) => table.h === h)) {
      const own = times(table.chip.columns, (c) => columns.at(table.column + c));
      outer(own, startsOf(table, starts), entries);
    }
    if (h === 0) return elementsOf(entries);
    // One more variable of the rows has the factor (1 + r)·H + point·H.
    const last = entries;
    entries = outer(timesBasis(add(ONE, r[h - 1])), elementsOf(last));
    addScaled(entries, 0, point[h - 1], last, 0, 512);
  }
}
