// Claims as the command prints them.

import { bytesToHex, hexToBytes } from "../src/base.js";
import { grouped, partsOf, typeName, wordsText } from "./claims.js";

const SHOWN_BYTES = 128;

export function toJson({ security, fingerprint, ...claim }) {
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

/** The lines for claims of one key. A value is shown only if they all have it. */
export function claimLines(claims) {
  const parts = claims.map(partsOf);
  const lines = parts[0].map(async ([kind, name, entry], i) => {
    const start = `  ${kind.padEnd(10)}${name}`;
    if (kind === "constant") return `${start} = ${entry}`;
    if (kind === "private") return `${start}: shape [${entry.shape.join(", ")}]`;
    const typed = `${start}: ${typeName(entry)}`;
    const { size } = new Set(parts.map((own) => own[i][2].hex));
    if (size > 1) return `${typed} takes ${grouped(size)} values, which --json lists`;
    const count = SHOWN_BYTES / entry.words.BYTES_PER_ELEMENT;
    const line = `${typed} = ${wordsText(entry, count)}`;
    if (entry.words.length <= count) return line;
    const digest = await crypto.subtle.digest("SHA-256", hexToBytes(entry.hex));
    return `${line}... (SHA-256 of it all: ${bytesToHex(new Uint8Array(digest))})`;
  });
  return Promise.all(lines);
}

export async function summaryLines(claims) {
  const lines = [];
  for (const fingerprint of new Set(claims.map((claim) => claim.fingerprint))) {
    const alike = claims.filter((claim) => claim.fingerprint === fingerprint);
    const title = `${grouped(alike.length)} with fingerprint ${fingerprint}`;
    lines.push([`${title}, at ${alike[0].security} bits`, await claimLines(alike)]);
  }
  return lines.flat(2);
}
