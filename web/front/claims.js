// A claim in words, for a person to check.

/** Names come from a stranger's file, and must not steer a terminal or reorder a line. */
export const printable = (text) =>
  text.replace(/(?! )[\p{C}\p{Z}]/gu, (character) => {
    const code = character.codePointAt(0);
    const [letter, digits] = code < 256 ? ["x", 2] : code < 65536 ? ["u", 4] : ["U", 8];
    return `\\${letter}${code.toString(16).padStart(digits, "0")}`;
  });

export const typeName = ({ type, shape }) => (shape.length ? `${type}[${shape}]` : type);

/** The first `count` words: bytes in hex, and others in decimal. */
export const wordsText = ({ type, shape, hex, words }, count = words.length) =>
  type === "u8" && shape.length ? hex.slice(0, 2 * count) : words.subarray(0, count).join();

/** Each part of the claim, as its kind, its name and its entry. */
export const partsOf = (claim) =>
  Object.entries({
    constant: claim.constants,
    private: claim.private,
    public: claim.public,
    output: claim.outputs,
  }).flatMap(([kind, entries]) => Object.entries(entries).map((entry) => [kind, ...entry]));

export const grouped = (count) => `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");

/** A proof can be aggregated many times over, so a count alone could mislead. */
export function countOf(claims) {
  const text = (claim) => claim.fingerprint + partsOf(claim).map((part) => part[2].hex).join();
  const count = claims.length, { size } = new Set(claims.map(text));
  const repeats = size < count ? `, only ${grouped(size)} of them distinct` : "";
  return `${grouped(count)} statement${count === 1 ? "" : "s"}${repeats}`;
}
