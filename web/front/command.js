// What the command does with its arguments, and what it prints.

import { InputError, InvalidProof, verify, VerifyingKey } from "../index.js";
import { bytesToHex, hexToBytes } from "../src/base.js";
import { MOST_KEY_BYTES } from "../src/key.js";
import { partsOf, printable, typeName, wordsText } from "./claims.js";
import { read, readExpected } from "./files.js";

const MOST_PROOF_BYTES = 2 ** 20;
const SHOWN_BYTES = 128;

/** Returns the exit status. */
export async function run([keyFile, statementFile, proofFile, ...assignments], options) {
  try {
    const key = new VerifyingKey(read(keyFile, MOST_KEY_BYTES));
    const statement = read(statementFile, key.mostStatementBytes);
    const expect = readExpected(key, assignments, options.expect);
    const security = /^\d+$/.test(options.security) ? Number(options.security) : NaN;
    const proof = read(proofFile, MOST_PROOF_BYTES, InvalidProof);
    const claim = verify(key, statement, proof, { expect, security, context: options.context });
    if (options.json) printJson({ valid: true, statement: toJson(claim), identity: claim.identity });
    else console.log([`valid: ${keyFile}`, ...(await linesOf(claim))].map(printable).join("\n"));
    return 0;
  } catch (error) {
    const invalid = error instanceof InvalidProof;
    if (!invalid && !(error instanceof InputError) && !error.syscall) console.error(error.stack);
    if (options.json) printJson({ ...(invalid && { valid: false }), error: error.message });
    else console.error(`${invalid ? "invalid" : "error"}: ${printable(error.message)}`);
    return invalid ? 1 : 2;
  }
}

function printJson(document) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  console.log(JSON.stringify(document).replace(/[^ -~]/g, escaped));
}

function toJson({ security, fingerprint, ...claim }) {
  const each = (entries, convert) =>
    Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, convert(entry)]));
  const written = ({ type, shape, hex }) => ({ type, shape, hex });
  return {
    format: "binius-py statement",
    version: 2,
    security,
    fingerprint,
    constants: each(claim.constants, String),
    private: claim.private,
    public: each(claim.public, written),
    outputs: each(claim.outputs, written),
  };
}

async function linesOf(claim) {
  const lines = partsOf(claim).map(async ([kind, name, entry]) => {
    const start = `  ${kind.padEnd(10)}${name}`;
    if (kind === "constant") return `${start} = ${entry}`;
    if (kind === "private") return `${start}: shape [${entry.shape.join(", ")}]`;
    const count = SHOWN_BYTES / entry.words.BYTES_PER_ELEMENT;
    const line = `${start}: ${typeName(entry)} = ${wordsText(entry, count)}`;
    if (entry.words.length <= count) return line;
    const digest = await crypto.subtle.digest("SHA-256", hexToBytes(entry.hex));
    return `${line}... (SHA-256 of it all: ${bytesToHex(new Uint8Array(digest))})`;
  });
  return [
    `fingerprint ${claim.fingerprint}`,
    `security    ${claim.security} bits`,
    `identity    ${claim.identity}`,
    ...(await Promise.all(lines)),
  ];
}
