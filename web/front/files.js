// The command's files, and the expected values that it is given.

import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

import { InputError, need } from "../src/base.js";
import { readJson } from "../src/json.js";
import { ARRAYS } from "../src/words.js";
import { parseValue } from "./notation.js";

const MOST_VALUE_BYTES = 2 ** 28;

/** Reads a file, a pipe or, for "-", standard input, but stops once it has more than `most`. */
export function read(path, most, Failure = InputError) {
  const file = path === "-" ? 0 : openSync(path), chunks = [];
  for (let size = 0, count = 1; count > 0; size += count) {
    if (size > most) throw new Failure(`${path} has more than ${most} bytes`);
    const chunk = Buffer.allocUnsafe(2 ** 18);
    chunks.push(chunk.subarray(0, (count = readSync(file, chunk))));
  }
  if (file) closeSync(file);
  return Buffer.concat(chunks);
}

/** One file, or the statements of a folder's proofs, in order of name. */
export function statementFiles(path) {
  if (path === "-" || !statSync(path).isDirectory()) return [path];
  const names = new Set(readdirSync(path));
  const stemOf = (name) => /^([^.].*)\.(proof|statements?\.json)$/s.exec(name)?.[1] ?? [];
  const stems = [...new Set([...names].flatMap(stemOf))];
  need(stems.length > 0, `${path} holds no proofs or statements`);
  return stems.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))).map((stem) => {
    const [one, many] = [`${stem}.statement.json`, `${stem}.statements.json`];
    need(!names.has(one) || !names.has(many), `${path} has both ${one} and ${many}: remove one`);
    return join(path, names.has(many) ? many : one);
  });
}

/** Gathers `name=value` arguments and the objects in JSON files. */
export function readExpected(slots, assignments, documents) {
  const entries = documents.flatMap((path) => {
    const document = readJson(read(path, MOST_VALUE_BYTES), path);
    need(document instanceof Map, `${path} must be an object`);
    return Array.from(document, (entry) => [...entry, dirname(path)]);
  });
  assignments.forEach((assignment, i) => {
    const [, name, value] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
    need(name !== undefined, `value number ${i + 1} must be written as name=value`);
    entries.push([name.trim(), value, "."]);
  });
  const expect = new Map();
  for (const [name, value, folder] of entries) {
    need(!expect.has(name), `'${name}' is given twice`);
    const slot = slots.get(name);
    expect.set(name, slot ? readValue(value, slot, folder) : value);
  }
  return expect;
}

function readValue(value, slot, folder) {
  const { name, type } = slot, text = type && typeof value === "string" ? value.trim() : "";
  const readFrom = (path) => {
    const whole = path === "-" ? path : resolve(folder, path.replace(/^~(?=\/)/, homedir));
    return read(whole, 8 * MOST_VALUE_BYTES);
  };
  if (text.startsWith("@")) {
    need(type.endsWith("8"), `'${name}' takes ${type}, and a file's bytes have no byte order`);
    return readFrom(text.slice(1));
  }
  return /\.npy$/i.test(text) ? fromNpy(readFrom(text), text) : parseValue(value, slot);
}

/** A NumPy file of integers, as nested arrays. */
function fromNpy(bytes, path) {
  const damaged = `${path} is not a whole .npy file of integers`, size = bytes[6] === 1 ? 2 : 4;
  need(bytes.length >= 12 && bytes.toString("latin1", 0, 6) === "\x93NUMPY", damaged);
  const start = 8 + size + bytes.readUIntLE(8, size), header = bytes.toString("latin1", 8, start);
  const [, order, kind, width] = /'descr': *'([<>|])([uib])([1248])'/.exec(header) ?? [];
  const [, lengths] = /'shape': *\(([\d, ]*)\)/.exec(header) ?? [];
  need(kind && lengths !== undefined, damaged);
  const shape = (lengths.match(/\d+/g) ?? []).map(Number);
  const product = (numbers) => numbers.reduce((a, b) => a * b, 1);
  const data = new Uint8Array(bytes.subarray(start, start + width * product(shape)));
  need(data.length === width * product(shape), damaged);
  need(shape.length <= 16 && product(shape.filter(Boolean)) <= bytes.length, damaged);
  const little = order === ">" ? data.map((_, i) => data[i ^ (width - 1)]) : data;
  const words = new (ARRAYS.get((kind === "i" ? "i" : "u") + 8 * width))(little.buffer);
  const byColumn = /'fortran_order': *True/.test(header);
  const nest = (axis, at) => {
    if (axis === shape.length) return words[at];
    const stride = product(byColumn ? shape.slice(0, axis) : shape.slice(axis + 1));
    return Array.from({ length: shape[axis] }, (_, i) => nest(axis + 1, at + i * stride));
  };
  return nest(0, 0);
}
