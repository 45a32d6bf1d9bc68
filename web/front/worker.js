// Reads the files and verifies, so that the page stays responsive.

import { InvalidProof, verify, VerifyingKey } from "../index.js";
import { MOST_KEY_BYTES } from "../src/key.js";
import { partsOf, typeName, wordsText } from "./claims.js";
import { parseValue, slotOf } from "./notation.js";

const MOST_PROOF_BYTES = 2 ** 20;

/** One byte past a limit is enough to be refused. */
const read = (file, most) => file.slice(0, most + 1).arrayBuffer();

function describe([kind, name, entry]) {
  if (kind === "constant") return { name, kind, text: `${entry}` };
  if (kind === "private") return { name, kind: `private, of shape [${entry.shape}]`, text: "" };
  return { name, kind: `${kind}, ${typeName(entry)}`, text: wordsText(entry) };
}

/** Without `terms`, it only reads the key. */
async function answer({ files, terms }) {
  const key = new VerifyingKey(await read(files.key, MOST_KEY_BYTES));
  if (!terms) return { key: { ...key } };
  const typed = terms.typed.map(([name, text]) => [name, parseValue(text, slotOf(key, name))]);
  const options = { expect: new Map(typed), context: terms.context, security: terms.security };
  const statement = await read(files.statement, key.mostStatementBytes);
  const claim = verify(key, statement, await read(files.proof, MOST_PROOF_BYTES), options);
  return { security: claim.security, parts: partsOf(claim).map(describe) };
}

onmessage = async ({ data }) => {
  try {
    postMessage(await answer(data));
  } catch (error) {
    postMessage({ failure: error.message, invalid: error instanceof InvalidProof });
  }
};
