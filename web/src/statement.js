// Reads a statement, and holds it against a key and against what the verifier expects.

import { bytesToHex, check, need, total, USE_PYTHON } from "./base.js";
import { ARRAYS, checkShape, fromHex, littleEndian, toInteger, toWords } from "./words.js";

const FORMAT = "binius-py statement";
export const CHAIN_ENDS = "chain ends";
const SECTIONS = ["constants", "private", "public", "outputs"];

export const MOST_JSON_BYTES = 513 * 2 ** 20;

export function mostStatementBytes(key) {
  const names = total(SECTIONS.flatMap((s) => key[s]), ({ name }) => 4096 + 48 * [...name].length);
  return Math.min(16384 + names + 12 * key.statementBytes, MOST_JSON_BYTES);
}

export function needSecurity(bits) {
  need(Number.isInteger(bits) && bits >= 100 && bits <= 128, "security must be 100 to 128 bits");
}

function fields(object, names, what) {
  need(object instanceof Map, `${what} must be an object`);
  for (const [name] of object) need(names.includes(name), `${what} has an unknown key, '${name}'`);
  for (const name of names) need(object.has(name), `${what} lacks the key '${name}'`);
  return Object.fromEntries(object);
}

function readShape(shape, name) {
  const natural = Array.isArray(shape) && shape.every((n) => typeof n === "bigint" && n >= 0);
  need(natural, `the shape of '${name}' must be a list of integers, none negative`);
  return checkShape(shape, `the shape of '${name}'`);
}

function readWords(entry, name) {
  const { type, shape, hex } = fields(entry, ["type", "shape", "hex"], `'${name}'`);
  need(ARRAYS.has(type), `the type of '${name}' is unknown`);
  need(typeof hex === "string", `the hex of '${name}' must be a string`);
  return fromHex(hex, { name, type, shape: readShape(shape, name) });
}

const READERS = {
  constants(value, name) {
    const decimal = typeof value === "string" && /^-?\d{1,4000}$/.test(value);
    need(decimal, `the constant '${name}' must be a decimal integer, in quotes`);
    return { value: BigInt(value) };
  },
  private(entry, name) {
    return { shape: readShape(fields(entry, ["shape"], `'${name}'`).shape, name) };
  },
  public: readWords,
  outputs: readWords,
};

export function readStatement(json) {
  need(json instanceof Map && json.get("format") === FORMAT, `the statement is not a ${FORMAT}`);
  const version = json.get("version");
  need(version === 1n || version === 2n, "the statement has an unknown format version");
  const names = ["format", "version", "fingerprint", ...SECTIONS];
  if (version > 1) names.push("security");
  const statement = { security: 100n, ...fields(json, names, "the statement") };
  needSecurity(typeof statement.security === "bigint" && Number(statement.security));
  const { fingerprint } = statement;
  const isHash = typeof fingerprint === "string" && /^[\da-f]{64}$/i.test(fingerprint);
  need(isHash, "the statement's fingerprint must be 64 hex digits");
  for (const section of SECTIONS) {
    const entries = statement[section];
    need(entries instanceof Map, `the statement's ${section} must be an object`);
    for (const [name, entry] of entries) entries.set(name, READERS[section](entry, name));
  }
  return statement;
}

const agree = (a, b, typed = true) =>
  a && a.value === b.value && `${a.shape}` === `${b.shape}` && (!typed || a.type === b.type);

/** `expect` is a Map. Checks all that comes before the proof. */
export function checkStatement(statement, key, expect, security) {
  const expected = ["constants", "public", "outputs"].flatMap((section) =>
    key[section].filter(({ name }) => expect.has(name)).map((slot) => {
      const value = expect.get(slot.name);
      const words = slot.type ? toWords(value, slot) : { value: toInteger(value, slot.name) };
      return [slot.name, statement[section].get(slot.name), words];
    }),
  );
  const known = new Set([...expected.map(([name]) => name), ...statement.outputs.keys()]);
  for (const name of expect.keys()) need(known.has(name), `'${name}' is not in the statement`);
  check(!statement.outputs.has(CHAIN_ENDS), "one segment of a chain shows nothing on its own");
  const bits = statement.security;
  check(bits >= security, `the proof has ${bits} bits of security, and you asked for ${security}`);
  for (const name of key.demands) {
    need(expect.has(name), `the key demands '${name}': give the value that you expect`);
  }
  for (const [name, given, words] of expected) {
    const equal = agree(given, words) && given.hex === words.hex;
    check(equal, `the statement's '${name}' is not the expected one`);
  }
  const old = `the statement has format version 1: with a key of that version, ${USE_PYTHON}`;
  check(statement.version === 2n, old);
  check(bits === BigInt(key.security), "the statement's bits of security are not the key's");
  const ours = statement.fingerprint.toLowerCase() === bytesToHex(key.fingerprint);
  check(ours, "the statement's fingerprint is not the key's: it is for another circuit or size");
  for (const section of SECTIONS) {
    const given = statement[section];
    const has = (slot) => agree(given.get(slot.name), slot, section !== "private");
    const equal = given.size === key[section].length && key[section].every(has);
    check(equal, `the statement's section '${section}' is not the key's`);
  }
}

/** The bytes that the proof is about, and the claim for the caller. */
export function claimOf(statement, key) {
  const bytes = new Uint8Array(key.statementBytes), { security } = key;
  const [identity, fingerprint] = [key.identity, key.fingerprint].map((hash) => bytesToHex(hash));
  const claim = { identity, fingerprint, security };
  let at = 0;
  const shown = (entry) => {
    const own = littleEndian(entry);
    bytes.set(own, (at += own.length) - own.length);
    return { ...entry, words: new (ARRAYS.get(entry.type))(own.buffer) };
  };
  for (const section of SECTIONS) {
    const entries = key[section].map(({ name }) => [name, statement[section].get(name)]);
    claim[section] = Object.fromEntries(
      entries.map(([name, entry]) => [name, entry.type ? shown(entry) : (entry.value ?? entry)]),
    );
  }
  return { bytes, claim };
}
