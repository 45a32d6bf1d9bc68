// What the command and the page both do with their files.

import { verify, verifyAggregate } from "../index.js";

/** No valid proof or aggregate is longer. */
export const MOST_PROOF_BYTES = 2 ** 21;

/** The keys of the statements: an aggregate's inner keys, or else the key itself. */
export const innerKeys = (key) => key.inner ?? [key];

/** The public inputs, outputs and constants, by name. */
export function slotsOf(key) {
  const slots = innerKeys(key).flatMap((own) => [...own.constants, ...own.public, ...own.outputs]);
  return new Map(slots.map((slot) => [slot.name, slot]));
}

/** Gives the security and the claims. `statements` lists the files. */
export function check(key, statements, proof, options) {
  if (key.inner || key.segments > 1) return verifyAggregate(key, statements, proof, options);
  const claim = verify(key, statements[0], proof, options);
  return { security: claim.security, claims: [claim] };
}
