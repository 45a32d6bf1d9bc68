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

/** The key of a circuit or of a program. */
export interface VerifyingKey {
  readonly identity: string;
  readonly fingerprint: string;
  readonly security: number;
  /** The names that `expect` must have. */
  readonly demands: string[];
  readonly constants: { name: string; value: bigint }[];
  readonly private: Slot[];
  readonly public: Slot[];
  readonly outputs: Slot[];
  /** 1, unless it is the key of a long run. */
  readonly segments: number;
  readonly mostStatementBytes: number;
}

export interface AggregateKey {
  readonly identity: string;
  /** That of its weakest proof. */
  readonly security: number;
  readonly statements: number;
  readonly inner: VerifyingKey[];
  readonly mostStatementBytes: number;
}

/** Checks a key once, for any number of proofs. */
export function loadKey(bytes: Bytes): VerifyingKey | AggregateKey;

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

export type Key = VerifyingKey | AggregateKey | Bytes;

/** Returns what the proof shows, or throws. */
export function verify(
  key: Key, statement: string | Bytes, proof: Bytes, options?: Options,
): Claim;

/** `expect` and `context` hold for every statement, or are arrays with an entry for each. */
export interface AggregateOptions {
  expect?: Options["expect"] | Options["expect"][];
  context?: Options["context"] | Options["context"][];
  security?: number;
}

/** Each of the statements' files holds one of them, or an array of them. */
export function verifyAggregate(
  key: Key, statements: string | Bytes | (string | Bytes)[], aggregate: Bytes,
  options?: AggregateOptions,
): { identity: string; security: number; claims: Claim[] };
