// The levels of a commitment, their checks, and step 11.

import { blake3, check, concatBytes, log, same, times, total, utf8 } from "./base.js";
import { add, addScaled, at, dot, elementsOf, eq, invertAll, line, mul } from "./field.js";
import { ONE, product, sum, vectorOf } from "./field.js";
import { afterRound } from "./transcript.js";

export function readLevels(transcript) {
  return times(transcript.readBytes(1)[0], (depth) => {
    const [lanes, l, logRate, grinding, k0, k1, q0, q1, m] = transcript.readBytes(9);
    const k = k0 + 256 * k1, q = q0 + 256 * q1, logN = l + logRate;
    const [width, T] = depth ? [lanes, 0] : [lanes + 1, q + 1 + k];
    return { lanes, l, logRate, grinding, k, q, m, logN, width, T };
  });
}

function isqrt(n) {
  let root = 1n << BigInt(log(n));
  while (root * root > n) root = (root + n / root) / 2n;
  return root;
}

const max = (a, b) => (a > b ? a : b);

/** A level's agreement A, list size L and fold error E. */
export function boundsOf({ l, T, logN, m: multiplicity }) {
  const N = 1n << BigInt(logN), D = BigInt(2 ** l + T - 1), m = BigInt(multiplicity);
  if (m === 0n) {
    const distance = max(N - D - 1n, 1n);
    const A = N - 1n - max((distance ** 2n - 6n * N) / (2n * distance), 0n);
    return { A, L: 1n, E: N - A };
  }
  const A = isqrt(N * D * (2n * m + 1n) ** 2n) / (2n * m);
  const L = max((N * (A + 1n - D)) / ((A + 1n) ** 2n - N * D), 1n);
  const I = ((4n * m + 1n) ** 5n * N ** 2n) / (48n * D) + ((4n * m + 1n) * (N + 1n)) / 2n + 2n;
  return { A, L, E: isqrt((N * I ** 2n) / D) + 1n };
}

/** `masks` leaves out those of the lane rounds. */
export function checkLevels(levels, size, masks, security) {
  const dear = "the proof is too costly to verify";
  const unfit = "the proof is for another statement or circuit: its levels do not fit";
  check(levels.length >= 1 && levels.length <= 12, dear);
  for (const { width, logN, q, grinding } of levels) {
    check(width <= 64 && logN <= 32 && q <= 512 && grinding <= 32, dear);
  }
  const first = levels[0], last = levels.at(-1);
  check(last.l <= 12, dear);
  check(total(levels, ({ q, width, logN }) => q * (16 * width + 32 * logN)) <= 786432, dear);

  check(first.l <= log(size) && first.lanes === Math.ceil(size / 2 ** first.l), unfit);
  check(first.k === masks + 2 * log(first.lanes), unfit);
  check(first.T <= 2 ** first.l, unfit);
  levels.slice(1).forEach(({ k, lanes, l }, before) => {
    check(k === 0 && lanes >= 2 && lanes * 2 ** l === 2 ** levels[before].l, unfit);
  });
  check(last.l >= 1 && levels.every((level) => level.logRate >= 1), unfit);

  const weak = `the proof has fewer than ${security} bits of security`;
  const bounds = levels.map(boundsOf);
  levels.forEach(({ m, q, logN, grinding }, depth) => {
    const { A, L, E } = bounds[depth], lucky = (bounds[depth + 1]?.L ?? 1n) * A ** BigInt(q);
    check(m === 0 || m >= 3, weak);
    check(log(2n * L + E) + security - 128 <= 32, weak);
    check(lucky << BigInt(security) <= 1n << BigInt(logN * q + grinding), weak);
  });
}

const NODE_KEY = utf8("binius-py 1 Merkle tree node key");

/** Takes the leaves at these positions from the proof, and checks them against the root. */
function readLeaves(proof, positions, { width, logN }, root) {
  const distinct = [...new Set(positions)].sort((a, b) => a - b);
  const leaves = new Map(distinct.map((p) => [p, proof.take(16 * width)]));
  let nodes = new Map(distinct.map((p) => [p, blake3(leaves.get(p))]));
  for (let depth = logN; depth > 0; depth--) {
    const parents = new Map();
    for (const p of nodes.keys()) {
      const parent = Math.floor(p / 2);
      if (parents.has(parent)) continue;
      const children = [0, 1].map((i) => nodes.get(2 * parent + i) ?? proof.take(32));
      parents.set(parent, blake3(concatBytes(...children), { key: NODE_KEY }));
    }
    nodes = parents;
  }
  check(same(nodes.get(0), root), "the opened leaves do not lead to the committed root");
  return positions.map((p) => elementsOf(vectorOf(leaves.get(p))));
}

/** Gives W_0(p) to W_l(p), for p under 2^33. Each W_j is linear in p's bits. */
function subspacePolynomials(l) {
  const rows = [times(33, (b) => (b < 32 ? [1 << b, 0, 0, 0] : [0, 1, 0, 0]))];
  for (let j = 0; j < l; j++) rows.push(rows[j].map((w) => mul(w, add(w, rows[j][j]))));
  const scales = invertAll(rows.map((row, j) => row[j]));
  const basis = rows.map((row, j) => row.map((w) => mul(w, scales[j])));
  return (p) => {
    const bits = times(33, (b) => b).filter((b) => Math.floor(p / 2 ** b) % 2);
    return basis.map((row) => sum(bits.map((b) => row[b])));
  };
}

/** Σ coefficients[i]·X_i(p), given the W_j(p). */
function evaluate(coefficients, W) {
  const v = coefficients.slice();
  for (let j = log(v.length / 4) - 1, end = v.length; j >= 0; end = 4 << j--) {
    addScaled(v, 0, W[j], v, 4 << j, end - (4 << j));
  }
  return at(v, 0);
}

/**
 * Checks that ⟨w, y⟩ = claim. `onLanes` weighs a leaf of level 0, `tail` is R*, and `wAt` is
 * w's extension.
 */
export function open(transcript, levels, root, claim, onLanes, tail, wAt) {
  const subspaces = subspacePolynomials(levels[0].l), queries = [];
  let point = [], y;
  levels.forEach((level, depth) => {
    const next = levels[depth + 1], bounds = next ? boundsOf(next) : { L: 1n, E: 0n };
    const nextRoot = next && transcript.readBytes(32);
    if (!next) y = transcript.read(2 ** level.l);
    transcript.listSize = bounds.L;
    transcript.grind(level.grinding);
    const N = 2 ** level.logN, words = vectorOf(transcript.squeeze(4 * level.q));
    const positions = Array.from(words, (word) => (word >>> 0) % N);
    const leaves = readLeaves(transcript.proof, positions, level, root);
    transcript.drawBatch(level.q).forEach((delta, i) => {
      const W = subspaces(N + positions[i]);
      let Y = dot(leaves[i], onLanes);
      if (depth === 0) Y = add(Y, mul(W[level.l], evaluate(tail, W)));
      claim = add(claim, mul(delta, Y));
      queries.push([delta, W.slice(0, level.l)]);
    });
    const challenges = times(next ? log(next.lanes) : level.l, () => {
      const [g1, g2] = transcript.read(2), [rho] = transcript.draw(1, 2, bounds.E);
      claim = afterRound(claim, g1, g2, rho);
      return rho;
    });
    [root, onLanes, point] = [nextRoot, eq(challenges).list(), [...challenges, ...point]];
  });
  const terms = queries.map(([delta, W]) => mul(delta, monAt(W, point)));
  const w = sum([wAt(point), ...terms]);
  check(same(claim, mul(w, dot(y, onLanes))), "the opening does not match the commitment");
}

/** The extension of mon(t), at as many of the point's coordinates as t has. */
export const monAt = (t, point) => product(t.map((x, j) => line(ONE, x, point[j])));
