// Verifies binius-py's proofs. index.d.ts describes these names.

import { AGGREGATE, AGGREGATE_KEY, readAggregateKey, verifyTree } from "./src/aggregate.js";
import { bytesToHex, check, InputError, InvalidProof, limit, need } from "./src/base.js";
import { startsWith, utf8 } from "./src/base.js";
import { readJson } from "./src/json.js";
import { MOST_KEY_BYTES, readKey } from "./src/key.js";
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

/** What each description stands for, out of the caller's reach. */
const KEYS = new WeakMap();

function describe(key) {
  const description = { identity: bytesToHex(key.identity), security: key.security };
  KEYS.set(description, key);
  if (key.keys) {
    const inner = [...new Set(key.keys)].map(describe), statements = key.keys.length;
    const most = statements * Math.max(...inner.map((each) => each.mostStatementBytes));
    const mostStatementBytes = Math.min(most, MOST_JSON_BYTES);
    return Object.assign(description, { inner, statements, mostStatementBytes });
  }
  for (const name of ["demands", "constants", "private", "public", "outputs"]) {
    description[name] = structuredClone(key[name]);
  }
  description.fingerprint = bytesToHex(key.fingerprint);
  description.mostStatementBytes = mostStatementBytes(key.leaf ?? key);
  description.segments = key.segments ?? 1;
  return description;
}

export function loadKey(data) {
  const bytes = asBytes(data, "the key");
  limit(bytes.length, MOST_KEY_BYTES, "bytes in the key");
  return describe((startsWith(bytes, AGGREGATE_KEY) ? readAggregateKey : readKey)(bytes.slice()));
}

/** Gives the key, a reader of its statements' files, and the options with their defaults. */
function begin(given, { expect = {}, context = "", security = 100, ...unknown } = {}) {
  for (const name in unknown) need(false, `there is no option '${name}'`);
  needSecurity(security);
  const description = KEYS.has(given) ? given : loadKey(given);
  const read = (file) => {
    const data = typeof file === "string" ? file : asBytes(file, "the statement");
    limit(data.length, description.mostStatementBytes, "bytes in a statement for this key");
    return readJson(data, "the statement");
  };
  return { key: KEYS.get(description), read, expect, context, security };
}

/** Checks all but the proof. Gives the claim, and the bytes of the statement and of the context. */
function accept(key, json, expect, context, security) {
  need(expect && typeof expect === "object" && !Array.isArray(expect), "expect must be an object");
  const statement = readStatement(json);
  const expected = expect instanceof Map ? expect : new Map(Object.entries(expect));
  checkStatement(statement, key, expected, security);
  context = typeof context === "string" ? utf8(context) : asBytes(context, "the context");
  return { ...claimOf(statement, key), context };
}

export function verify(givenKey, statement, proof, options) {
  const { key, read, expect, context, security } = begin(givenKey, options);
  proof = asBytes(proof, "the proof");
  need(!key.keys, "this is an aggregate's key, for verifyAggregate");
  need(key.tree || !startsWith(proof, AGGREGATE), OWN_KEY);
  const accepted = accept(key, read(statement), expect, context, security);
  if (key.tree) verifyTree(key.tree, [accepted], proof);
  else verifyProof(key, accepted.bytes, proof, accepted.context);
  return accepted.claim;
}

const OWN_KEY = "an aggregate needs its own key, such as all.aggregate.key";

export function verifyAggregate(givenKey, statements, aggregate, options) {
  const { key: loaded, read, expect, context, security } = begin(givenKey, options);
  const key = loaded.tree ?? loaded;
  need(key.keys, OWN_KEY);
  const all = [statements].flat().flatMap(read), count = key.keys.length;
  for (const list of [expect, context].filter(Array.isArray)) {
    need(list.length === all.length, "a list of options must have an entry for each statement");
  }
  check(all.length === count, `the key is for ${count} statements, not ${all.length}`);
  const accepted = all.map((json, i) => {
    const own = (option) => (Array.isArray(option) ? option[i] : option);
    try {
      return accept(key.keys[i], json, own(expect), own(context), security);
    } catch (error) {
      throw Object.assign(error, { message: `statement ${i}: ${error.message}` });
    }
  });
  check(key.security >= security, `the aggregate has only ${key.security} bits of security`);
  verifyTree(key, accepted, asBytes(aggregate, "the aggregate"));
  const claims = accepted.map((each) => each.claim);
  return { identity: bytesToHex(key.identity), security: key.security, claims };
}
