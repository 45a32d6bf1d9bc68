// Steps 3 to 5. They leave port claims: each is a sum, and weights as [spans, tensor, factor].

import { log } from "./base.js";
import { add, dot, eq, invertAll, mul, ONE, product, ZERO } from "./field.js";
import { rowsOf } from "./key.js";
import { known, plus, scaled, unknown } from "./transcript.js";

export class Layers {
  /** Each layer's two masks, its p and its u. */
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

export function shuffles(transcript, layers, key) {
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

export function products(transcript, layers, { sides, count: M }, kappa) {
  const r = transcript.draw(log(M), 2 * log(M)), c = transcript.readMasked();
  const { point, U, V } = layers.run(scaled(kappa, c), r);
  const claim = (sum, side, at) => ({ sum, weights: [[sides[side], eq(at), ONE]] });
  return [claim(U, 0, point), claim(V, 1, point), claim(c, 2, r)];
}
