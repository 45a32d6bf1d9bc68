// Answers the requests of node.py, one line of JSON each.

import { createInterface } from "node:readline";

import { parseValue } from "../../web/front/notation.js";
import { InputError, InvalidProof, loadKey, verify, verifyAggregate } from "../../web/index.js";
import { readKey } from "../../web/src/key.js";
import { verifyProof } from "../../web/src/protocol.js";
import { toWords } from "../../web/src/words.js";

const CALLS = {
  verify,
  verifyAggregate,
  key: loadKey,
  keyOfZeros: (count) => loadKey(new Uint8Array(count)),
  words: (value, slot) => toWords(parseValue(value, slot), slot),
  proof(bytes, statement, proof, context, trustLevels) {
    verifyProof(readKey(bytes), statement, proof, context, trustLevels ? () => {} : undefined);
  },
};

function revive(_, value) {
  if (value?.$bytes !== undefined) return new Uint8Array(Buffer.from(value.$bytes, "base64"));
  return value?.$integer === undefined ? value : BigInt(value.$integer);
}

function replace(_, value) {
  if (ArrayBuffer.isView(value)) return [...value];
  return typeof value === "bigint" ? { $integer: `${value}` } : value;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...parameters] = JSON.parse(line, revive);
  let answer;
  try {
    answer = ["ok", CALLS[name](...parameters)];
  } catch (error) {
    const known = error instanceof InvalidProof || error instanceof InputError;
    answer = known ? [error.name, error.message] : ["fault", error.stack];
  }
  console.log(JSON.stringify(answer, replace));
}
