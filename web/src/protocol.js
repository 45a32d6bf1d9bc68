// Steps 1 to 10 of docs/protocol.md, with its symbols.

import { blake3, check, log, same, startsWith, times, USE_PYTHON } from "./base.js";
import { boundsOf, checkLevels, monAt, open, readLevels } from "./commitment.js";
import { add, addAt, addScaled, at, bit, dot, elementsOf, eq, invertAll, mon } from "./field.js";
import { mul, ONE, product, sum, timesX, vector, vectorOf, ZERO } from "./field.js";
import { rowsOf } from "./key.js";
import { CONSTANTS, COUNTER, STATEMENT } from "./spans.js";
import { chipSum, COUNTER_BYTES, placeSum, publicSum } from "./sums.js";
import { FOR_ANOTHER, known, later, MaskedTranscript, plus, scaled, sumcheck, unknown } from "./transcript.js";

const ones = (count) => Array(count).fill(ONE);
const orbit = (count, first, next) => times(count, (i) => (first = i ? next(first) : first));
const squares = (count) => orbit(count, [2, 0, 0, 0], (a) => mul(a, a));
const timesBasis = (a) => orbit(128, a, timesX);

/** For each of the table's columns, the tensor's entry for the bits of its start from h on. */
const startsOf = ({ chip, h, start }, tensor) =>
  times(chip.columns, (c) => tensor.from(h).at(start / 2 ** h + c));

/** Throws unless the proof shows these bytes of a statement. */
export function verifyProof(key, statement, proof, context, acceptLevels = checkLevels) {
  const { layout } = key, n = log(layout.size), S = layout.shuffles.count, M = layout.products.count;
  const J = log(S) + (M > 0);
  const masks =
    1 + 2 * (n + 7 + log(layout.places) + log(layout.columns)) +
    (S && 1 + log(S) * (log(S) + 1)) + (M && 1 + 2 * log(M)) + (J && 4 * J + 1);

  // 1. Commit
  const transcript = new MaskedTranscript(proof, key.security);
  check(statement.length === key.statementBytes, "the statement has the wrong length");
  readHeader(transcript);
  for (const hash of [key.fingerprint, blake3(statement), blake3(context)]) transcript.absorb(hash);
  const levels = readLevels(transcript);
  acceptLevels(levels, layout.size, masks, key.security);
  const { lanes, l, k, T } = levels[0], { L, E } = boundsOf(levels[0]);
  const root = transcript.readBytes(32);
  Object.assign(transcript, { listSize: L, sent: Array(k).fill(ZERO) });

  // 2. Draw the points
  const t = transcript.draw(n), nu = mon(transcript.draw(log(layout.links.count)));
  const kappa = transcript.drawBatch(layout.chunks, S || 1);

  // 3 to 5. A port claim has a sum, and weights as [spans, a tensor, a factor].
  const layers = new Layers(transcript, k - 1 - 4 * J);
  const claims = [];
  if (S) claims.push(shuffles(transcript, layers, key));
  if (M) claims.push(...products(transcript, layers, layout.products, kappa[0]));
  if (J) layers.checkMasks();

  // 6. Zerocheck and wiring
  const factors = [ONE, ...(claims.length ? transcript.drawBatch(claims.length) : [])];
  const linked = layout.links.sides.flat();
  const buffers = [[COUNTER, COUNTER_BYTES], [CONSTANTS, key.constantBytes], [STATEMENT, statement]];
  const fromPublic = later(() => known(publicSum(linked, new Map(buffers), nu, kappa)));
  claims.unshift({ sum: fromPublic, weights: [[linked, nu, ONE]] });
  const P = plus(...claims.map((claim, i) => scaled(factors[i], claim.sum)));
  const Z = transcript.readMasked();
  const [zerocheck, wiring] = sideBySide(transcript, [...t, ...squares(7)], ones(log(layout.places)));
  const [a, b] = transcript.read(2), r = zerocheck.point.slice(0, n);
  transcript.checks.push(plus(zerocheck.reduce(Z), known(mul(a, b))));

  // 7. Lincheck
  const [onA, onB, onPorts, ...alphas] = transcript.drawBatch(3 + layout.asserted);
  const lincheck = transcript.rounds(ones(log(layout.columns)), 2), columns = eq(lincheck.point);
  const s = transcript.read(128);
  transcript.checks.push(later(() => {
    const places = eq(wiring.point), rows = eq(r), bits = elementsOf(eq(zerocheck.point.slice(n)).expand());
    const weigh = ([spans, u, factor]) => mul(factor, placeSum(layout, spans, u, places));
    const omega = dot(factors, claims.map((claim) => sum(claim.weights.map(weigh))));
    const entries = [
      ...layout.tables.flatMap((table) => startsOf(table, rows)),
      ...alphas,
      ...layout.tables.flatMap(({ h, ports }) => ports.map((port) => places.from(h).at(port.start / 2 ** h))),
    ];
    const each = (list, factor) => list.map((element) => mul(element, factor));
    const weights = [...each(bits, onA), ...each(bits, onB), ONE, ...each(kappa, mul(onPorts, omega))];
    const { constant, linear } = chipSum(layout, entries, weights, columns, s);
    const claimed = known(sum([mul(onA, a), mul(onB, b), constant]));
    return plus(lincheck.reduce(plus(claimed, scaled(onPorts, wiring.reduce(P)))), known(linear));
  }));

  // 8. Ring switch. As φ respects XOR, its values at the x^v give all the others.
  const c = transcript.drawBatch(128), frobenius = squares(128);
  let atBasis;
  const phi = (bits) =>
    dot(bits, (atBasis ??= orbit(128, c, (terms) => terms.map((x, j) => mul(x, frobenius[j]))).map(sum)));
  const switched = later(() => known(phi(elementsOf(outer(s, timesBasis(ONE))))));

  // 9. Lane rounds
  const folding = transcript.rounds(ones(log(lanes)), 2, E), [e] = transcript.read(1);
  transcript.checks.push(plus(folding.reduce(plus(Z, switched)), known(e)));
  const onLanes = elementsOf(eq(folding.point).expand()).slice(0, lanes);

  // 10. Unveil. C(R*) + C(0) + β·C(m′) is C at R* + β·m′, with β times its constant.
  const coefficients = transcript.drawBatch(transcript.checks.length);
  const [mu, sigma] = transcript.read(2), [beta] = transcript.draw(1, 2, E);
  const tail = vectorOf(transcript.readBytes(16 * T));
  const m = transcript.sent.map((sent, i) => add(at(tail, 4 * (T - k + i)), mul(beta, sent)));
  const combined = dot(coefficients, transcript.checks.map((claim) => claim(m, beta)));
  check(same(combined, sigma), `${FOR_ANOTHER}, or false`);

  // 11. Open
  open(transcript, levels, root, add(e, mul(beta, mu)), [...onLanes, beta], tail, (point) => {
    const overLanes = dot(onLanes, elementsOf(mon(t.slice(l)).expand()));
    const H = extendH(layout, columns, r, [...point, ...folding.point]);
    return add(phi(H), mul(overLanes, monAt(t.slice(0, l), point)));
  });
  check(transcript.proof.at === proof.length, "the proof has bytes after its end");
}

function readHeader(transcript) {
  const { bytes } = transcript.proof;
  const is = (magic) => bytes.length >= 12 && startsWith(bytes, magic);
  check(is("BNPROOF\n"), is("BNPARTS\n") ? `this is a bundle: ${USE_PYTHON}` : "this is not a binius-py proof");
  const [, , version] = vectorOf(transcript.readBytes(12));
  const advice = version === 1 ? `: with a key of version 1, ${USE_PYTHON}` : "";
  check(version === 2, `the proof has format version ${version}, and the key has 2${advice}`);
}

class Layers {
  /** Each layer's U, V, p and u, and what was sent for U and V. */
  all = [];

  constructor(transcript, firstUnknown) {
    Object.assign(this, { transcript, firstUnknown });
  }

  run(c, r) {
    const { transcript } = this, i = this.firstUnknown + 4 * this.all.length;
    const inverses = invertAll(r.map((x) => add(ONE, x)));
    const { point, reduce } = transcript.rounds(r.map((x, j) => mul(x, inverses[j])), 3);
    const U = transcript.readMasked(i), V = transcript.readMasked(i + 1), p = unknown(i + 2);
    const [sentU, sentV] = transcript.sent.slice(i, i + 2);
    const factors = plus(scaled(sentU, V), scaled(sentV, U), known(mul(sentU, sentV)), p);
    transcript.checks.push(plus(reduce(scaled(product(inverses), c)), factors));
    const masks = [plus(U, known(sentU)), plus(V, known(sentV))];
    this.all.push([...masks, p, unknown(i + 3)]);
    return { point, U, V };
  }

  checkMasks() {
    const { transcript, all } = this;
    const rho = transcript.drawBatch(all.length), epsilon = transcript.read(all.length);
    const terms = all.map(([maskU, maskV, p, u], j) => {
      transcript.checks.push(plus(known(epsilon[j]), scaled(rho[j], maskU), u));
      return plus(scaled(epsilon[j], maskV), scaled(rho[j], p));
    });
    transcript.checks.push(plus(unknown(this.firstUnknown + 4 * all.length), ...terms));
  }
}

function shuffles(transcript, layers, key) {
  const { sides, count: S } = key.layout.shuffles, gammas = transcript.draw(key.shuffles.length, S);
  let c = transcript.readMasked(), r = transcript.draw(1, 2);
  for (let h = log(S) - 1; h >= 0; h--) {
    const { point: [side, ...rest], U, V } = layers.run(c, r), entries = Math.ceil(S / 2 ** h);
    const filler = entries % 2 ? eq(rest).at((entries - 1) / 2) : ZERO;
    const [xi] = transcript.draw(1, 2);
    c = plus(U, scaled(xi, plus(U, V, known(filler))));
    r = [side, xi, ...rest];
  }
  const u = eq(r.slice(1));
  const shifts = dot(gammas, key.shuffles.map(([left]) => u.sum(left[0].first, rowsOf(left))));
  const weights = [[sides[0], u, add(ONE, r[0])], [sides[1], u, r[0]]];
  return { sum: plus(c, known(shifts)), weights };
}

function products(transcript, layers, { sides, count: M }, kappa) {
  const r = transcript.draw(log(M), 2 * log(M)), c = transcript.readMasked();
  const { point, U, V } = layers.run(scaled(kappa, c), r);
  const claim = (sum, side, at) => ({ sum, weights: [[sides[side], eq(at), ONE]] });
  return [claim(U, 0, point), claim(V, 1, point), claim(c, 2, r)];
}

/** Two sumchecks, each given by its weights, that share their challenges. */
function sideBySide(transcript, ...weights) {
  const rounds = [[], []];
  for (let j = 0; weights.some((each) => j < each.length); j++) {
    const messages = weights.map((each) => j < each.length && transcript.readRound());
    const [rho] = transcript.draw(1, 5);
    messages.forEach((g, i) => g && rounds[i].push([g, rho, weights[i][j]]));
  }
  return rounds.map(sumcheck);
}

/** Adds each of `values` to the entries v, of 128, at which its counterpart in `keys` has a 1. */
function outer(keys, values, entries = vector(128)) {
  keys.forEach((key, i) => {
    for (let v = 0; v < 128; v++) if (bit(key, v)) addAt(entries, 4 * v, values[i]);
  });
  return entries;
}

/** For each v, the extension of bit v of H. Horner's rule takes in the tallest tables first. */
function extendH({ tables }, columns, r, point) {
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
