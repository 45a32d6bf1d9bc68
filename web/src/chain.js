// Chains, as docs/formats.md gives them: statements that stand for several leaves of an aggregate.

import { concatBytes, times, total, wellFormed } from "./base.js";
import { CHAIN_ENDS } from "./statement.js";
import { bytesOf } from "./words.js";

/** A leaf's key as a statement sees it. */
function seenWhole(leaf) {
  const at = leaf.outputs.findIndex(({ name }) => name === CHAIN_ENDS), ends = leaf.outputs[at];
  if (!ends) return { ...leaf, leaf, segments: 1 };
  wellFormed(ends.type === "u8" && `${ends.shape}` === "2,32", "a chain's ends are not two hashes");
  const segments = Number(leaf.constants.find(({ name }) => name === "segments")?.value);
  wellFormed(segments >= 2 && segments <= 4096, "a chain has from 2 to 4,096 segments");
  const outputs = leaf.outputs.filter((slot) => slot !== ends);
  const endsAt = total([...leaf.public, ...outputs.slice(0, at)], bytesOf);
  const statementBytes = leaf.statementBytes - bytesOf(ends);
  return { ...leaf, leaf, segments, outputs, endsAt, statementBytes };
}

/** The key of each statement. */
export function keysOver(leaves) {
  const seen = new Map([...new Set(leaves)].map((leaf) => [leaf, seenWhole(leaf)])), keys = [];
  for (let at = 0; at < leaves.length; ) {
    const key = seen.get(leaves[at]), own = leaves.slice(at, (at += key.segments));
    const whole = own.filter((leaf) => leaf === key.leaf).length === key.segments;
    wellFormed(whole, "a chain has another number of segments than it states");
    keys.push(key);
  }
  return keys;
}

/** The bytes of each of a statement's leaves. `reader` stands at its joints. */
export function leavesFor({ segments, endsAt }, bytes, reader) {
  if (segments === 1) return [bytes];
  const none = new Uint8Array(32), joints = concatBytes(none, reader.take(32 * segments - 32), none);
  const [before, after] = [bytes.subarray(0, endsAt), bytes.subarray(endsAt)];
  return times(segments, (i) => concatBytes(before, joints.subarray(32 * i, 32 * i + 64), after));
}
