// What the command does with its arguments.

import { InputError, InvalidProof, loadKey } from "../index.js";
import { MOST_KEY_BYTES } from "../src/key.js";
import { check, MOST_PROOF_BYTES, slotsOf } from "./checking.js";
import { countOf, printable } from "./claims.js";
import { read, readExpected, statementFiles } from "./files.js";
import { claimLines, summaryLines, toJson } from "./printing.js";

/** Returns the exit status. */
export async function run([keyFile, statementPath, proofFile, ...assignments], options) {
  try {
    const key = loadKey(read(keyFile, MOST_KEY_BYTES)), { identity } = key;
    const expect = readExpected(slotsOf(key), assignments, options.expect);
    const least = /^\d+$/.test(options.security) ? Number(options.security) : NaN;
    const proof = read(proofFile, MOST_PROOF_BYTES, InvalidProof);
    const paths = key.inner ? statementFiles(statementPath) : [statementPath];
    const statements = paths.map((path) => read(path, key.mostStatementBytes));
    const terms = { expect, context: options.context, security: least };
    const { security, claims } = check(key, statements, proof, terms);
    if (options.json) {
      const all = claims.map(toJson);
      const shown = key.inner ? { security, statements: all } : { statement: all[0] };
      printJson({ valid: true, ...shown, identity });
    } else {
      const lines = [
        `valid: ${keyFile}`,
        key.inner ? `aggregate   of ${countOf(claims)}` : `fingerprint ${key.fingerprint}`,
        `security    ${security} bits`,
        `identity    ${identity}`,
        ...(await (key.inner ? summaryLines : claimLines)(claims)),
      ];
      console.log(lines.map(printable).join("\n"));
    }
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
