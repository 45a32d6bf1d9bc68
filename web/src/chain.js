// A chain, as docs/formats.md gives it: an aggregate of segments that stands for one statement.

import { verifyTree } from "./aggregate.js";
import { check, concatBytes, InvalidProof, Reader, startsWith, total } from "./base.js";
import { wellFormed } from "./base.js";
import { CHAIN_ENDS } from "./statement.js";
import { bytesOf } from "./words.js";

/** The key as a statement sees it, if this aggregate's key is a chain's. */
export function chainKey(tree) {
  const [leaf] = tree.leaves, at = leaf.outputs.findIndex(({ name }) => name === CHAIN_ENDS);
  if (at < 0) return null;
  wellFormed(tree.leaves.every((each) => each === leaf), "its chain has segments of two kinds");
  return {
    ...leaf,
    identity: tree.identity,
    outputs: leaf.outputs.filter((_, i) => i !== at),
    statementBytes: leaf.statementBytes - bytesOf(leaf.outputs[at]),
    ends: leaf.outputs[at],
    endsAt: total([...leaf.public, ...leaf.outputs.slice(0, at)], bytesOf),
    tree,
  };
}

export function verifyChain(key, statement, proof, context) {
  const { tree, ends, endsAt, constants, security } = key;
  check(ends.type === "u8" && `${ends.shape}` === "2,32", "the chain's ends are not two hashes");
  check(startsWith(proof, "BNCHAIN\n\x02\0\0\0"), "this is not a proof in segments, of version 2");
  const reader = new Reader(proof, "the proof", InvalidProof);
  reader.skip(12);
  const n = reader.u32() + 1, stated = constants.find(({ name }) => name === "segments")?.value;
  const counted = stated === BigInt(n) && n === tree.leaves.length && n <= 4096;
  check(counted, "the proof has another number of segments");
  check(tree.security >= security, "the segments are joined with too few bits of security");
  const none = new Uint8Array(32), joints = concatBytes(none, reader.take(32 * (n - 1)), none);
  const [before, after] = [statement.subarray(0, endsAt), statement.subarray(endsAt)];
  const segment = (i) => concatBytes(before, joints.subarray(32 * i, 32 * i + 64), after);
  verifyTree(tree, (i) => [segment(i), context], proof.subarray(reader.at));
}
