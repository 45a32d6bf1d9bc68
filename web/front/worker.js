// Reads the files and verifies, so that the page stays responsive.

import { InvalidProof, loadKey } from "../index.js";
import { MOST_KEY_BYTES } from "../src/key.js";
import { check, innerKeys, MOST_PROOF_BYTES, slotsOf } from "./checking.js";
import { countOf, partsOf, typeName, wordsText } from "./claims.js";
import { parseValue } from "./notation.js";

/** One byte past a limit is enough to be refused. */
const read = (file, most) => file.slice(0, most + 1).arrayBuffer();

function describe([kind, name, entry]) {
  if (kind === "constant") return { name, kind, text: `${entry}` };
  if (kind === "private") return { name, kind: `private, of shape [${entry.shape}]`, text: "" };
  return { name, kind: `${kind}, ${typeName(entry)}`, text: wordsText(entry) };
}

/** Without `terms`, it only reads the key. */
async function answer({ files, terms }) {
  const key = loadKey(await read(files.key, MOST_KEY_BYTES)), slots = slotsOf(key);
  if (!terms) {
    const demands = innerKeys(key).flatMap((own) => own.demands);
    return { identity: key.identity, slots: [...slots.values()], demands };
  }
  const { typed, context, security } = terms;
  const expect = new Map(typed.map(([name, text]) => [name, parseValue(text, slots.get(name))]));
  const statement = await read(files.statement, key.mostStatementBytes);
  const proof = await read(files.proof, MOST_PROOF_BYTES);
  const result = check(key, [statement], proof, { expect, context, security });
  const claims = result.claims.map((claim) => partsOf(claim).map(describe));
  return { security: result.security, count: key.inner && countOf(result.claims), claims };
}

onmessage = async ({ data }) => {
  try {
    postMessage(await answer(data));
  } catch (error) {
    postMessage({ failure: error.message, invalid: error instanceof InvalidProof });
  }
};
