"""The circuits that the command line knows by name."""

from collections.abc import Callable, Iterator
from typing import Annotated

from binius_py import circuits
from binius_py import frontend as bn
from binius_py.circuits.v1_keys import with_version_1_key
from binius_py.frontend import Private, Public, u8, u32

Outputs = dict[str, u8]
Messages = Annotated[u8, ..., None]

_HASHES: dict[str, Callable[..., u8]] = {
    "SHA-256": circuits.sha256,
    "SHA-512": circuits.sha512,
    "SHA3-256": circuits.sha3_256,
    "Keccak-256": circuits.keccak256,
    "BLAKE3": circuits.blake3,
    "BLAKE2s": circuits.blake2s,
    "RIPEMD-160": circuits.ripemd160,
}


def _preimages(title: str, hash: Callable[..., u8]) -> Iterator[bn.Circuit]:
    def whole(message: Private[Messages]) -> Outputs:
        return {"digest": hash(message)}

    def prefix(message: Private[Messages], length: Private[Annotated[u32, ...]]) -> Outputs:
        # The statement shows nothing of the bytes past the length.
        return {"digest": hash(message, length, ignore_rest=True)}

    whole.__name__, prefix.__name__ = hash.__name__, f"{hash.__name__}_prefix"
    whole.__doc__ = f"A message with this {title} digest."
    prefix.__doc__ = f"A message whose first `length` bytes have this {title} digest."
    yield from (bn.circuit(batch=True)(whole), bn.circuit(batch=True)(prefix))


@bn.circuit
def hmac_sha256(key: Private[Annotated[u8, None]], message: Public[Messages]) -> Outputs:
    """A key under which this message has this HMAC-SHA-256 tag."""
    return {"tag": circuits.hmac(key, message)}


@bn.circuit
def chacha20(
    key: Private[Annotated[u8, 32]],
    nonce: Public[Annotated[u8, 12]],
    message: Private[Annotated[u8, None]],
) -> Outputs:
    """A key under which this ciphertext decrypts to a message with this BLAKE3 digest."""
    return {
        "ciphertext": circuits.chacha20(key, nonce, message),
        "digest": circuits.blake3(message),
    }


@bn.circuit
def aes128(key: Private[Annotated[u8, 16]], plaintext: Public[Annotated[u8, None, 16]]) -> Outputs:
    """A key under which AES-128 takes these blocks to this ciphertext."""
    return {"ciphertext": circuits.aes128(key, plaintext)}


@bn.circuit(demand=["length"])
def hash_chain(seed: Private[Annotated[u8, 32]], length: int) -> Outputs:
    """A seed that gives this digest after `length` rounds of SHA-256."""
    return {"digest": circuits.hash_chain(seed, length)}


@bn.circuit(demand=["depth"])
def merkle_root(leaves: Private[Annotated[u8, None, 32]], depth: int) -> Outputs:
    """The 2^depth leaves of the SHA-256 Merkle tree with this root."""
    if len(leaves).bit_length() - 1 != depth:
        raise bn.CircuitError(f"{len(leaves)} leaves do not make a tree of depth {depth}")
    return {"root": circuits.merkle_root(leaves)}


# Every leaf is in some tree, so the prover must not be the one to choose the root.
@bn.circuit(demand=["depth", "root"])
def merkle_membership(
    leaf: Private[Annotated[u8, 32]],
    index: Private[Annotated[u32, ()]],
    siblings: Private[Annotated[u8, None, 32]],
    depth: int,
) -> Outputs:
    """A leaf, and its path in the SHA-256 Merkle tree of this depth and root."""
    if len(siblings) != depth:
        raise bn.CircuitError(f"{len(siblings)} siblings do not make a path of depth {depth}")
    return {"root": circuits.merkle_path_root(leaf, index, siblings)}


@bn.circuit
def modmul(
    x: Private[Annotated[u8, 256]],
    y: Private[Annotated[u8, 256]],
    modulus: Public[Annotated[u8, 256]],
) -> Outputs:
    """Two big-endian numbers of 2,048 bits with this product modulo this modulus."""
    product = circuits.modular.multiply(*map(circuits.bigint.from_bytes, (x, y, modulus)))
    return {"product": circuits.bigint.to_bytes(product)}


# With no secret, anyone can sign some digest under a given key, or a given digest under some key.
# So each circuit of a signature demands both the signer and the digest.
@with_version_1_key
@bn.circuit(demand=["public_key", "digest"])
def ecdsa(
    public_key: Public[Annotated[u8, 64]],
    digest: Public[Annotated[u8, 32]],
    signature: Private[Annotated[u8, 64]],
) -> None:
    """An ECDSA signature (r, s) of this digest under this secp256k1 key (x, y)."""
    circuits.ecdsa_verify(public_key, digest, signature)


@with_version_1_key
@bn.circuit(demand=["digest", "address"])
def ethereum(digest: Public[Annotated[u8, 32]], signature: Private[Annotated[u8, 65]]) -> Outputs:
    """An Ethereum signature (r, s, v) of this digest from this address."""
    return {"address": circuits.ethereum_address(circuits.ecdsa_recover(digest, signature))}


@with_version_1_key
@bn.circuit(demand=["modulus", "digest"])
def rsa2048(
    modulus: Public[Annotated[u8, 256]],
    digest: Public[Annotated[u8, 32]],
    signature: Private[Annotated[u8, 256]],
) -> None:
    """A PKCS#1 v1.5 signature of this SHA-256 digest under this modulus, with e = 65537."""
    circuits.rsa_verify(modulus, digest, signature)


BUILTINS: dict[str, bn.Circuit] = {
    circuit.name: circuit
    for circuit in (
        *(circuit for entry in _HASHES.items() for circuit in _preimages(*entry)),
        hmac_sha256,
        chacha20,
        aes128,
        hash_chain,
        merkle_root,
        merkle_membership,
        modmul,
        ecdsa,
        ethereum,
        rsa2048,
    )
}
