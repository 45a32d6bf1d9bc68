// GF(2^128). An element is an array of four 32-bit words, the lowest first, and never changes.
// A vector is an Int32Array of such words. Its indices here count words, not elements.

export const ZERO = [0, 0, 0, 0];
export const ONE = [1, 0, 0, 0];

export const add = (a, b) => [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]];
export const sum = (elements) => elements.reduce(add, ZERO);
export const product = (elements) => elements.reduce(mul, ONE);
export const dot = (a, b) => sum(a.map((x, i) => mul(x, b[i])));

/** a + r·(a + b), which is a at 0 and b at 1. */
export const line = (a, b, r) => add(a, mul(r, add(a, b)));

export const timesX = (a) => [
  (a[0] << 1) ^ ((a[3] >> 31) & 0x87),
  (a[1] << 1) | (a[0] >>> 31),
  (a[2] << 1) | (a[1] >>> 31),
  (a[3] << 1) | (a[2] >>> 31),
];

export const vector = (elements) => new Int32Array(4 * elements);
export const vectorOf = (bytes) => new Int32Array(bytes.slice().buffer);
export const at = (v, i) => [v[i], v[i + 1], v[i + 2], v[i + 3]];
export const elementsOf = (v) => Array.from({ length: v.length / 4 }, (_, i) => at(v, 4 * i));

export function addAt(v, i, a) {
  v[i] ^= a[0];
  v[i + 1] ^= a[1];
  v[i + 2] ^= a[2];
  v[i + 3] ^= a[3];
}

export function addWords(to, i, from, j, count) {
  for (let k = 0; k < count; k++) to[i + k] ^= from[j + k];
}

/** Fills `table`, for each of some 4-bit digits' places, with a times each digit there. */
function tabulate(table, a) {
  let a0 = a[0], a1 = a[1], a2 = a[2], a3 = a[3];
  for (let place = 0; place < table.length; place += 64) {
    for (let half = 4; half < 64; half *= 2) {
      for (let i = place; i < place + half; i += 4) {
        table[i + half] = table[i] ^ a0;
        table[i + half + 1] = table[i + 1] ^ a1;
        table[i + half + 2] = table[i + 2] ^ a2;
        table[i + half + 3] = table[i + 3] ^ a3;
      }
      const top = a3 >> 31;
      a3 = (a3 << 1) | (a2 >>> 31);
      a2 = (a2 << 1) | (a1 >>> 31);
      a1 = (a1 << 1) | (a0 >>> 31);
      a0 = (a0 << 1) ^ (top & 0x87);
    }
  }
  return table;
}

const DIGITS = vector(16);

/** The comb method: each step takes one digit from each of b's words. */
export function mul(a, b) {
  const t = DIGITS, b0 = b[0], b1 = b[1], b2 = b[2], b3 = b[3];
  tabulate(t, a);
  let r0 = 0, r1 = 0, r2 = 0, r3 = 0, r4 = 0, r5 = 0, r6 = 0, r7 = 0;
  for (let s = 28; s >= 0; s -= 4) {
    const i = ((b0 >> s) & 15) << 2, j = ((b1 >> s) & 15) << 2;
    const k = ((b2 >> s) & 15) << 2, l = ((b3 >> s) & 15) << 2;
    r7 = (r7 << 4) | (r6 >>> 28);
    r6 = ((r6 << 4) | (r5 >>> 28)) ^ t[l + 3];
    r5 = ((r5 << 4) | (r4 >>> 28)) ^ t[k + 3] ^ t[l + 2];
    r4 = ((r4 << 4) | (r3 >>> 28)) ^ t[j + 3] ^ t[k + 2] ^ t[l + 1];
    r3 = ((r3 << 4) | (r2 >>> 28)) ^ t[i + 3] ^ t[j + 2] ^ t[k + 1] ^ t[l];
    r2 = ((r2 << 4) | (r1 >>> 28)) ^ t[i + 2] ^ t[j + 1] ^ t[k];
    r1 = ((r1 << 4) | (r0 >>> 28)) ^ t[i + 1] ^ t[j];
    r0 = (r0 << 4) ^ t[i];
  }
  // x^128 = x^7 + x^2 + x + 1, and r7 is under 2^28.
  r4 ^= r7 >>> 25;
  return [r0 ^ reduced(r4, 0), r1 ^ reduced(r5, r4), r2 ^ reduced(r6, r5), r3 ^ reduced(r7, r6)];
}

const reduced = (w, below) =>
  w ^ (w << 1) ^ (w << 2) ^ (w << 7) ^ (below >>> 31) ^ (below >>> 30) ^ (below >>> 25);

/** A table for a factor that is used many times. */
export const multiples = (a, table = vector(512)) => tabulate(table, a);

/** Adds the factor of the table t times the element from[j] to the element to[i]. */
export function addMultiple(to, i, t, from, j) {
  const w0 = from[j], w1 = from[j + 1], w2 = from[j + 2], w3 = from[j + 3];
  let r0 = 0, r1 = 0, r2 = 0, r3 = 0;
  for (let s = 0; s < 32; s += 4) {
    // The mask lets the compiler see that every index is in the table.
    const p = (s & 28) << 4;
    const a = p + (((w0 >> s) & 15) << 2), b = 512 + p + (((w1 >> s) & 15) << 2);
    const c = 1024 + p + (((w2 >> s) & 15) << 2), d = 1536 + p + (((w3 >> s) & 15) << 2);
    r0 ^= t[a] ^ t[b] ^ t[c] ^ t[d];
    r1 ^= t[a + 1] ^ t[b + 1] ^ t[c + 1] ^ t[d + 1];
    r2 ^= t[a + 2] ^ t[b + 2] ^ t[c + 2] ^ t[d + 2];
    r3 ^= t[a + 3] ^ t[b + 3] ^ t[c + 3] ^ t[d + 3];
  }
  to[i] ^= r0;
  to[i + 1] ^= r1;
  to[i + 2] ^= r2;
  to[i + 3] ^= r3;
}

const SCALE = vector(512);

export function addScaled(to, i, a, from, j, count) {
  multiples(a, SCALE);
  for (let k = 0; k < count; k += 4) addMultiple(to, i + k, SCALE, from, j + k);
}

/** The inverses of all the elements, or all zeros if one of them is zero. */
export function invertAll(elements) {
  const before = [ONE];
  for (const a of elements) before.push(mul(before.at(-1), a));
  let inverse = ONE;
  for (let i = 1, square = before.at(-1); i < 128; i++) {
    square = mul(square, square);
    inverse = mul(inverse, square);
  }
  for (let i = elements.length - 1; i >= 0; i--) {
    [before[i], inverse] = [mul(before[i], inverse), mul(inverse, elements[i])];
  }
  return before.slice(0, -1);
}

/** A vector whose entry i is a product, with one of two factors for each bit of i. */
export class Tensor {
  #from = [];
  #low;
  #last = [-1];

  constructor(factors) {
    this.factors = factors;
  }

  /** The tensor of the bits from h on. */
  from(h) {
    return (this.#from[h] ??= new Tensor(this.factors.slice(h)));
  }

  /** The vector for the lowest bits alone. */
  expand(bits = this.factors.length) {
    let entries = Int32Array.from(ONE);
    for (const pair of this.factors.slice(0, bits)) {
      const [last, size] = [entries, entries.length];
      entries = new Int32Array(2 * size);
      pair.forEach((factor, set) => addScaled(entries, set * size, factor, last, 0, size));
    }
    return entries;
  }

  list() {
    return elementsOf(this.expand());
  }

  at(i) {
    const low = at((this.#low ??= this.expand(8)), 4 * (i & 255));
    if (this.factors.length <= 8) return low;
    const high = Math.floor(i / 256);
    if (this.#last[0] !== high) this.#last = [high, this.from(8).at(high)];
    return mul(low, this.#last[1]);
  }

  /** The sum of `count` entries. */
  sum(first, count) {
    const under = (end) => {
      let [part, all] = [ZERO, ONE];
      for (const [clear, set] of this.factors) {
        part = end % 2 ? add(mul(all, clear), mul(part, set)) : mul(part, clear);
        [all, end] = [mul(all, add(clear, set)), Math.floor(end / 2)];
      }
      return end ? all : part;
    };
    return add(under(first), under(first + count));
  }
}

export const eq = (r) => new Tensor(r.map((x) => [add(ONE, x), x]));
export const mon = (t) => new Tensor(t.map((x) => [ONE, x]));
