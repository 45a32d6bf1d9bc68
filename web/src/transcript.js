// The transcript, and the claims on masked messages.

import { blake3, check, concatBytes, InvalidProof, log, Reader, times, utf8 } from "./base.js";
import { add, elementsOf, mon, mul, ONE, sum, vectorOf } from "./field.js";

export class Transcript {
  state = utf8("binius-py 2 transcript, at first");
  pending = [];
  /** The L of the latest level. */
  listSize = 1n;

  constructor(proof, security) {
    this.proof = new Reader(proof, "the proof", InvalidProof);
    this.security = security;
  }

  absorb(bytes) {
    this.pending.push(bytes);
    return bytes;
  }

  squeeze(count) {
    const output = blake3(concatBytes(...this.pending), { key: this.state, dkLen: 32 + count });
    [this.state, this.pending] = [output.subarray(0, 32), []];
    return output.subarray(32);
  }

  readBytes = (count) => this.absorb(this.proof.take(count));
  read = (count) => elementsOf(vectorOf(this.readBytes(16 * count)));

  grind(bits) {
    if (bits <= 0) return;
    check(bits <= 32, "no proof this large has so many bits of security");
    const seed = this.squeeze(32), nonce = this.readBytes(8);
    const works = (bytes) => vectorOf(blake3(concatBytes(seed, bytes)))[0] << (32 - bits) === 0;
    const wrong = `${FOR_ANOTHER}, or a grinding nonce is wrong`;
    check(works(nonce), wrong);
    const [given] = new BigUint64Array(nonce.slice().buffer);
    for (let n = 0n; bits <= 4 && n < given; n++) {
      check(!works(new Uint8Array(BigUint64Array.of(n).buffer)), wrong);
    }
  }

  draw(count, degree = count, foldError = 0n) {
    this.grind(log(BigInt(degree) * this.listSize + foldError) + this.security - 128);
    return elementsOf(vectorOf(this.squeeze(16 * count)));
  }

  drawBatch(count, factor = 1) {
    const v = log(count + 1), tensor = mon(this.draw(v, v * factor));
    return times(count, (i) => tensor.at(i + 1));
  }
}

export const FOR_ANOTHER = "the proof is for another statement, circuit or context";

// A claim is an affine function of the unknowns m. It takes them and a weight for its constant,
// so that step 10 can evaluate each claim just once, when all its weights are known.
export const known = (value) => (m, one) => mul(value, one);
export const unknown = (i) => (m) => m[i];
export const scaled = (factor, claim) => (m, one) => mul(factor, claim(m, one));
/** Puts off a dear claim, so that a proof that stops short costs little. */
export const later = (make) => (m, one) => make()(m, one);
export const plus = (...claims) => (m, one) => sum(claims.map((claim) => claim(m, one)));

/** Sumcheck rounds, and the messages and checks that are masked. */
export class MaskedTranscript extends Transcript {
  /** What was sent for each unknown. */
  sent = [];
  checks = [];
  next = 0;

  readMasked(i = this.next++) {
    [this.sent[i]] = this.read(1);
    return unknown(i);
  }

  readRound = () => [this.readMasked(), this.readMasked()];

  /** Runs a masked round for each weight. `reduce` takes the first claim to the last. */
  rounds(weights, degree, foldError) {
    const rounds = weights.map((t) => [this.readRound(), this.draw(1, degree, foldError)[0], t]);
    return sumcheck(rounds);
  }
}

/** Each round is its two messages, its challenge and its weight. */
export const sumcheck = (rounds) => ({
  point: rounds.map((round) => round[1]),
  reduce: (claim) => (m, one) =>
    rounds.reduce((c, [g, rho, t]) => afterRound(c, g[0](m), g[1](m), rho, t), claim(m, one)),
});

export function afterRound(c, g1, g2, rho, t = ONE) {
  const g0 = add(c, mul(t, g1));
  return add(g0, mul(rho, sum([g0, g1, g2, mul(rho, g2)])));
}
