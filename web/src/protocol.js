// The steps of docs/protocol.md, with its symbols.

import { blake3, check, log, same, startsWith, USE_PYTHON } from "./base.js";
import { boundsOf, checkLevels, monAt, open, readLevels } from "./commitment.js";
import { add, at, dot, eq, mon, mul, ONE, sum, vectorOf, ZERO } from "./field.js";
import { startsOf } from "./layout.js";
import { Layers, products, shuffles } from "./relations.js";
import { extendH, phiAtBasis, squares, transpose } from "./ring.js";
import { chipSum, placeSum, publicSum } from "./sums.js";
import { FOR_ANOTHER, known, later, MaskedTranscript } from "./transcript.js";
import { plus, scaled, sumcheck } from "./transcript.js";

const ones = (count) => Array(count).fill(ONE);
const each = (elements, factor) => elements.map((element) => mul(element, factor));

/** Throws unless the proof shows these bytes of a statement. */
export function verifyProof(key, statement, proof, context, acceptLevels = checkLevels) {
  const { layout } = key, n = log(layout.size);
  const S = layout.shuffles.count, M = layout.products.count, J = log(S) + (M > 0);
  const masks =
    1 + 2 * (n + 7 + log(layout.places) + log(layout.columns)) +
    (S && 1 + log(S) * (log(S) + 1)) + (M && 1 + 2 * log(M)) + (J && 4 * J + 1);

  // 1. Commit
  const transcript = new MaskedTranscript(proof, key.security), { checks } = transcript;
  check(statement.length === key.statementBytes, "the statement has the wrong length");
  readHeader(transcript, proof);
  for (const hash of [key.fingerprint, blake3(statement), blake3(context)]) transcript.absorb(hash);
  const levels = readLevels(transcript);
  acceptLevels(levels, layout.size, masks, key.security);
  const { lanes, l, k, T } = levels[0], { L, E } = boundsOf(levels[0]);
  const root = transcript.readBytes(32);
  Object.assign(transcript, { listSize: L, sent: Array(k).fill(ZERO) });

  // 2. Draw the points
  const t = transcript.draw(n), nu = mon(transcript.draw(log(layout.links.count)));
  const kappa = transcript.drawBatch(layout.chunks, S || 1);
  const fromPublic = later(() => known(publicSum(key, statement, nu, kappa)));
  const claims = [{ sum: fromPublic, weights: [[layout.links.sides.flat(), nu, ONE]] }];

  // 3 to 5. Shuffles, products, and products of masks
  const layers = new Layers(transcript, k - 1 - 4 * J);
  if (S) claims.push(shuffles(transcript, layers, key));
  if (M) claims.push(...products(transcript, layers, layout.products, kappa[0]));
  if (J) layers.checkMasks();

  // 6. Zerocheck and wiring
  const factors = [ONE, ...(S || M ? transcript.drawBatch(claims.length - 1) : [])];
  const P = plus(...claims.map((claim, i) => scaled(factors[i], claim.sum)));
  const Z = transcript.readMasked();
  const roundWeights = [[...t, ...squares(7)], ones(log(layout.places))];
  const [zerocheck, wiring] = sideBySide(transcript, roundWeights);
  const [a, b] = transcript.read(2), r = zerocheck.point.slice(0, n);
  checks.push(plus(zerocheck.reduce(Z), known(mul(a, b))));

  // 7. Lincheck
  const [onA, onB, onPorts, ...alphas] = transcript.drawBatch(3 + layout.asserted);
  const lincheck = transcript.rounds(ones(log(layout.columns)), 2), columns = eq(lincheck.point);
  const s = transcript.read(128);
  checks.push(later(() => {
    const places = eq(wiring.point), bits = eq(zerocheck.point.slice(n)).list();
    const weigh = ([spans, u, factor]) => mul(factor, placeSum(layout, spans, u, places));
    const omega = dot(factors, claims.map((claim) => sum(claim.weights.map(weigh))));
    const onBits = [each(bits, onA), each(bits, onB), [ONE], each(kappa, mul(onPorts, omega))];
    const entries = entriesOf(layout, eq(r), alphas, places);
    const { constant, linear } = chipSum(layout, entries, onBits.flat(), columns, s);
    const claimed = known(sum([mul(onA, a), mul(onB, b), constant]));
    return plus(lincheck.reduce(plus(claimed, scaled(onPorts, wiring.reduce(P)))), known(linear));
  }));

  // 8. Ring switch
  const c = transcript.drawBatch(128);
  let atBasis;
  const phi = (byBit) => dot(byBit, (atBasis ??= phiAtBasis(c)));
  const switched = plus(Z, later(() => known(phi(transpose(s)))));

  // 9. Lane rounds
  const folding = transcript.rounds(ones(log(lanes)), 2, E), [e] = transcript.read(1);
  checks.push(plus(folding.reduce(switched), known(e)));
  const onLanes = eq(folding.point).list().slice(0, lanes);

  // 10. Unveil. C(R*) + C(0) + β·C(m′) is C at R* + β·m′, with β times its constant.
  const coefficients = transcript.drawBatch(checks.length);
  const [mu, sigma] = transcript.read(2), [beta] = transcript.draw(1, 2, E);
  const tail = vectorOf(transcript.readBytes(16 * T));
  const m = transcript.sent.map((sent, i) => add(at(tail, 4 * (T - k + i)), mul(beta, sent)));
  const combined = dot(coefficients, checks.map((claim) => claim(m, beta)));
  check(same(combined, sigma), `${FOR_ANOTHER}, or false`);

  // 11. Open
  open(transcript, levels, root, add(e, mul(beta, mu)), [...onLanes, beta], tail, (point) => {
    const overLanes = dot(onLanes, mon(t.slice(l)).list());
    const H = extendH(layout, columns, r, [...point, ...folding.point]);
    return add(phi(H), mul(overLanes, monAt(t.slice(0, l), point)));
  });
  check(transcript.proof.at === proof.length, "the proof has bytes after its end");
}

function readHeader(transcript, proof) {
  const other = startsWith(proof, "BNPARTS\n") ? `, but a bundle: ${USE_PYTHON}` : "";
  const isProof = proof.length >= 12 && startsWith(proof, "BNPROOF\n");
  check(isProof, `this is not a binius-py proof${other}`);
  const [, , version] = vectorOf(transcript.readBytes(12));
  const advice = version === 1 ? `: with a key of version 1, ${USE_PYTHON}` : "";
  check(version === 2, `the proof has format version ${version}, and the key has 2${advice}`);
}

/** Two sumchecks, each given by its weights, that share their challenges. */
function sideBySide(transcript, weights) {
  const rounds = [[], []];
  for (let j = 0; weights.some((each) => j < each.length); j++) {
    const messages = weights.map((each) => j < each.length && transcript.readRound());
    const [rho] = transcript.draw(1, 5);
    messages.forEach((g, i) => g && rounds[i].push([g, rho, weights[i][j]]));
  }
  return rounds.map(sumcheck);
}

/** The lincheck's weight on each column, each asserted word and each port. */
function entriesOf({ tables }, rows, alphas, places) {
  const portsOf = ({ h, ports }) => ports.map((port) => places.from(h).at(port.start / 2 ** h));
  const columns = tables.flatMap((table) => startsOf(table, rows));
  return [...columns, ...alphas, ...tables.flatMap(portsOf)];
}
