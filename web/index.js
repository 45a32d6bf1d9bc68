// Verifies binius-py's proofs. index.d.ts describes these names.

import { AGGREGATE, readAggregateKey, verifyTree } from "./src/aggregate.js";
import { bytesToHex, check, InputError, InvalidProof, limit, need } from "./src/base.js";
import { startsWith, total, utf8 } from "./src/base.js";
import { readJson } from "./src/json.js";
import { readKey } from "./src/key.js";
import { verifyProof } from "./src/protocol.js";
import { checkStatement, claimOf, MOST_JSON_BYTES, mostStatementBytes } from "./src/statement.js";
import { needSecurity, readStatement } from "./src/statement.js";

export { InputError, InvalidProof };

/** A plain view, since `slice` on Node's Buffer would not copy. */
function asBytes(data, what) {
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  need(ArrayBuffer.isView(data), `${what} must be bytes`);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

const describe = (key) => ({
  identity: bytesToHex(key.identity),
  fingerprint: bytesToHex(key.fingerprint),
  security: key.security,
  mostStatementBytes: mostStatementBytes(key),
  ...structuredClone({
    demands: key.demands,
    constants: key.constants,
    private: key.private,
    public: key.public,
    outputs: key.outputs,
  }),
});

/** What each key object stands for, out of the caller's reach. */
const KEYS = new WeakMap();
const opened = (key, Class) => KEYS.get(key instanceof Class ? key : new Class(key));

export class VerifyingKey {
  constructor(bytes) {
    KEYS.set(this, readKey(asBytes(bytes, "the key").slice()));
    Object.assign(this, describe(KEYS.get(this)));
  }
}

export class AggregateKey {
  constructor(bytes) {
    const key = readAggregateKey(asBytes(bytes, "the key").slice());
    const inner = new Map([...new Set(key.leaves)].map((leaf) => [leaf, describe(leaf)]));
    const most = total(key.leaves, (leaf) => inner.get(leaf).mostStatementBytes);
    KEYS.set(this, { ...key, most: Math.min(most, MOST_JSON_BYTES) });
    this.identity = bytesToHex(key.identity);
    this.security = key.security;
    this.statements = key.leaves.length;
    this.inner = [...inner.values()];
    this.mostStatementBytes = KEYS.get(this).most;
  }
}

function readOptions({ expect = {}, context = "", security = 100, ...unknown } = {}) {
  for (const name in unknown) need(false, `there is no option '${name}'`);
  needSecurity(security);
  return { expect, context, security };
}

function readDocument(data, most) {
  if (typeof data !== "string") data = asBytes(data, "the statement");
  limit(data.length, most, "bytes in a statement for this key");
  return readJson(data, "the statement");
}

/** Checks all but the proof. Gives the claim, and the bytes of the statement and of the context. */
function accept(key, json, { expect, context, security }) {
  need(expect && typeof expect === "object" && !Array.isArray(expect), "expect must be an object");
  const statement = readStatement(json);
  checkStatement(statement, key, new Map(expect instanceof Map ? expect : Object.entries(expect)), security);
  const { bytes, claim } = claimOf(statement, key);
  return { claim, bound: [bytes, typeof context === "string" ? utf8(context) : asBytes(context, "the context")] };
}

export function verify(key, statement, proof, options) {
  [options, key, proof] = [readOptions(options), opened(key, VerifyingKey), asBytes(proof, "the proof")];
  need(!startsWith(proof, AGGREGATE), "this is an aggregate, and needs the aggregate's own key");
  const { claim, bound } = accept(key, readDocument(statement, mostStatementBytes(key)), options);
  verifyProof(key, bound[0], proof, bound[1]);
  return claim;
}

export function verifyAggregate(key, statements, aggregate, options) {
  const { expect, context, security } = readOptions(options);
  key = opened(key, AggregateKey);
  const all = Array.isArray(statements)
    ? statements.map((each) => readDocument(each, key.most))
    : readDocument(statements, key.most);
  need(Array.isArray(all), "an aggregate's statements must be a list");
  for (const list of [expect, context].filter(Array.isArray)) {
    need(list.length === all.length, "a list of options must have an entry for each statement");
  }
  check(all.length === key.leaves.length, `the key is for ${key.leaves.length} statements, not ${all.length}`);
  const accepted = all.map((json, i) => {
    const own = (option) => (Array.isArray(option) ? option[i] : option);
    try {
      return accept(key.leaves[i], json, { expect: own(expect), context: own(context), security });
    } catch (error) {
      throw Object.assign(error, { message: `statement ${i}: ${error.message}` });
    }
  });
  check(key.security >= security, `the aggregate has only ${key.security} bits of security`);
  verifyTree(key, accepted.map((each) => each.bound), asBytes(aggregate, "the aggregate"));
  return { identity: bytesToHex(key.identity), security: key.security, claims: accepted.map((each) => each.claim) };
}
