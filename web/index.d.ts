/** The proof is false or damaged, or its statement is not the key's or not the expected one. */
export class InvalidProof extends Error {}

/** The key, the statement or an option is malformed or past a limit. This is no verdict. */
export class InputError extends Error {}

export type Bytes = ArrayBuffer | ArrayBufferView;
export type WordType = "u1" | `${"u" | "i"}${8 | 16 | 32 | 64}`;
export type WordArray =
  | Uint8Array | Uint16Array | Uint32Array | BigUint64Array
  | Int8Array | Int16Array | Int32Array | BigInt64Array;

/** One word or rows of them. Hex and typed arrays fill the shape that the key gives. */
export type Value = number | bigint | boolean | `0x${string}` | WordArray | readonly Value[];

export interface Slot { name: string; type: WordType; shape: number[] }
export interface Words { type: WordType; shape: number[]; hex: string; words: WordArray }

/** A checked key, for any number of proofs. */
export class VerifyingKey {
  constructor(bytes: Bytes);
  readonly identity: string;
  readonly fingerprint: string;
  readonly security: number;
  /** The names that `expect` must have. */
  readonly demands: string[];
  readonly constants: { name: string; value: bigint }[];
  readonly private: Slot[];
  readonly public: Slot[];
  readonly outputs: Slot[];
  readonly mostStatementBytes: number;
}

export interface Options {
  /** Values that public inputs, outputs and constants must have. */
  expect?: Record<string, Value> | Map<string, Value>;
  /** Text stands for its UTF-8. */
  context?: string | Bytes;
  /** The fewest bits to accept, from 100, the default, to 128. */
  security?: number;
}

export interface Claim {
  identity: string;
  fingerprint: string;
  security: number;
  constants: Record<string, bigint>;
  private: Record<string, { shape: number[] }>;
  public: Record<string, Words>;
  outputs: Record<string, Words>;
}

/** Returns what the proof shows, or throws. */
export function verify(
  key: VerifyingKey | Bytes, statement: string | Bytes, proof: Bytes, options?: Options,
): Claim;
