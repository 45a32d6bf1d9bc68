// An aggregate's key, and what its last verifier checks, as docs/recursion.md gives them.

import { blake3, check, concatBytes, InputError, InvalidProof, limit, log, need } from "./base.js";
import { Reader, same, startsWith, times, total, utf8, wellFormed } from "./base.js";
import { keysOver, leavesFor } from "./chain.js";
import { add, dot, elementsOf, eq, product, vectorOf } from "./field.js";
import { DAMAGED, readKey } from "./key.js";
import { verifyProof } from "./protocol.js";
import { chipSum, placeSum, publicSum } from "./sums.js";

export const AGGREGATE = "BNAGGRE\n", AGGREGATE_KEY = "BNAGKEY\n";

function readOutline(reader) {
  const kinds = [];
  for (let count = reader.u8(); count > 0; count--) {
    const fingerprint = reader.take(32);
    const groups = times(reader.u8(), () => {
      const kind = kinds[reader.u8()], proofs = reader.u8();
      wellFormed(kind && proofs > 0, "a group is empty, or of no earlier kind");
      reader.skip(9 * reader.u8());
      return { kind, proofs };
    });
    limit(total(groups, (group) => group.proofs), 16, "proofs in a node");
    const beneath = [...new Set(groups.flatMap(({ kind }) => [...kind.beneath, kind]))];
    const leaves = total(groups, ({ kind, proofs }) => kind.leaves * proofs) || 1;
    kinds.push({ fingerprint, groups, beneath, leaves });
  }
  const top = kinds.at(-1);
  const ordered = kinds.length > 1 && same(top.beneath, kinds.slice(0, -1));
  wellFormed(ordered, "its kinds are not those beneath its top");
  const distinct = new Set(kinds.map((kind) => kind.fingerprint.join()));
  wellFormed(distinct.size === kinds.length, "it has a kind twice");
  limit(total(kinds, (kind) => kind.groups.length), 32, "groups");
  limit(top.leaves, 2 ** 20, "statements");
  return kinds;
}

export function readAggregateKey(bytes) {
  need(startsWith(bytes, `${AGGREGATE_KEY}\x02\0\0\0`), "this is no aggregate's key of version 2");
  const reader = new Reader(bytes, "the key", InputError);
  reader.skip(12);
  const kinds = readOutline(reader), outline = bytes.subarray(12, reader.at);
  for (const kind of kinds) {
    const key = (kind.key = readKey(reader.take(reader.u32())));
    wellFormed(same(key.fingerprint, kind.fingerprint), "a kind has another's key");
    const variables = kind.beneath.flatMap((each) => sizesOf(each.key.layout));
    const longest = Math.max(...variables.map((sizes) => total(sizes, variablesOf)));
    const size = 32 + 16 * (longest + 3 * kind.beneath.length);
    wellFormed(!kind.groups.length || key.statementBytes === size, "a node's statement is amiss");
  }
  const hashed = concatBytes(outline, ...kinds.map((kind) => kind.key.identity));
  const identity = blake3(hashed, { context: utf8("binius-py 2 aggregate key") });
  need(same(bytes.subarray(reader.at), identity), DAMAGED);
  const leavesOf = (kind) => (kind.groups.length ? childrenOf(kind).flatMap(leavesOf) : [kind.key]);
  const security = Math.min(...kinds.map((kind) => kind.key.security)), top = kinds.at(-1);
  const keys = keysOver(leavesOf(top)), [first] = keys;
  const tree = { top, outline, identity, security, keys };
  // One chain passes for a plain key.
  return keys.length === 1 && first.segments > 1 ? Object.assign(first, { identity, tree }) : tree;
}

const childrenOf = ({ groups }) => groups.flatMap(({ kind, proofs }) => Array(proofs).fill(kind));

/** Each of `stated` has the `bytes` of a statement, and its `context`. */
export function verifyTree({ top, outline, keys, security }, stated, aggregate) {
  const strong = !keys[0].tree || security >= keys[0].security;
  check(strong, "the segments are joined with too few bits of security");
  check(startsWith(aggregate, `${AGGREGATE}\x02\0\0\0`), "this is not an aggregate of version 2");
  const reader = new Reader(aggregate, "the aggregate", InvalidProof);
  reader.skip(12);
  check(same(reader.take(outline.length), outline), "the aggregate is for another key");
  const statement = reader.take(reader.u32()), proof = reader.take(reader.u32());
  check(aggregate.length - reader.at <= 32 * 16384, "the aggregate has too many joints");
  const names = stated.flatMap(({ bytes, context }, i) =>
    leavesFor(keys[i], bytes, reader).map((leaf) => concatBytes(blake3(leaf), blake3(context))),
  );
  check(reader.at === aggregate.length, "the aggregate has bytes after its end");

  let next = 0;
  const nameOf = (kind) =>
    kind.groups.length ? blake3(concatBytes(...childrenOf(kind).map(nameOf))) : names[next++];
  const named = same(statement.subarray(0, 32), nameOf(top));
  check(named, "the aggregate is for other statements or contexts");
  verifyProof(top.key, statement, proof, new Uint8Array());

  const point = elementsOf(vectorOf(statement.subarray(32)));
  const values = point.splice(-3 * top.beneath.length);
  const readings = top.beneath.flatMap(({ key }) => readingsAt(key, point));
  check(same(readings.flat(), values.flat()), "the aggregate misreads a key");
}

const variablesOf = (size) => Math.max(log(size), 1);

/** The sizes of the vectors of each reading: places, constants and chips. */
function sizesOf({ places, links, shuffles, products, chunks, columns, asserted, tables }) {
  const entries = columns + asserted + total(tables, (table) => table.ports.length);
  return [
    [places, Math.max(links.count, shuffles.count, products.count), 6],
    [links.count, chunks],
    [129, columns, 257 + chunks, entries],
  ];
}

function readingsAt(key, point) {
  const { layout } = key;
  const [[v, u, w], [pairs, kappa], chips] = sizesOf(layout).map((sizes) => {
    const rest = [...point];
    return sizes.map((size) => eq(rest.splice(0, variablesOf(size))));
  });
  const lists = [layout.links.sides.flat(), ...layout.shuffles.sides, ...layout.products.sides];
  const [bits, columns, factors, entries] = chips;
  const walked = chipSum(layout, entries.list(), factors.list(), columns, bits.list());
  return [
    dot(lists.map((spans) => placeSum(layout, spans, u, v)), w.list()),
    publicSum(key, null, pairs, kappa.list()),
    add(walked.linear, product([walked.constant, bits.at(128), columns.at(0)])),
  ];
}
