// Verifies binius-py's proofs. index.d.ts describes these names.

import { bytesToHex, InputError, InvalidProof, need, utf8 } from "./src/base.js";
import { readKey } from "./src/key.js";
import { layOut } from "./src/layout.js";
import { verifyProof } from "./src/protocol.js";
import { checkStatement, claimOf, mostStatementBytes, needSecurity } from "./src/statement.js";
import { readStatement } from "./src/statement.js";

export { InputError, InvalidProof };

/** A plain view, since `slice` on Node's Buffer would not copy. */
function asBytes(data, what) {
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  need(ArrayBuffer.isView(data), `${what} must be bytes`);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

const KEYS = new WeakMap();

export class VerifyingKey {
  constructor(bytes) {
    const key = readKey(asBytes(bytes, "the key").slice());
    KEYS.set(this, { ...key, layout: layOut(key) });
    for (const name of ["identity", "security", "demands", "constants", "private", "public", "outputs"]) {
      this[name] = structuredClone(key[name]);
    }
    this.fingerprint = bytesToHex(key.fingerprint);
    this.mostStatementBytes = mostStatementBytes(key);
  }
}

const opened = (key) => KEYS.get(key instanceof VerifyingKey ? key : new VerifyingKey(key));

export function verify(key, statement, proof, options = {}) {
  const { expect = {}, context = "", security = 100, ...unknown } = options;
  for (const name in unknown) need(false, `there is no option '${name}'`);
  needSecurity(security);
  need(expect && typeof expect === "object", "expect must be an object");
  key = opened(key);
  const text = typeof statement === "string" ? statement : asBytes(statement, "the statement");
  const read = readStatement(text, key);
  checkStatement(read, key, expect instanceof Map ? expect : new Map(Object.entries(expect)), security);
  const { bytes, claim } = claimOf(read, key);
  const bound = typeof context === "string" ? utf8(context) : asBytes(context, "the context");
  verifyProof(key, bytes, asBytes(proof, "the proof"), bound);
  return claim;
}
