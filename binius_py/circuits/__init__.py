"""The circuit library, written in the public frontend."""

from binius_py.circuits import bigint, modular, secp256k1
from binius_py.circuits.ciphers.aes import aes128, aes256
from binius_py.circuits.ciphers.chacha import chacha20, chacha20_block
from binius_py.circuits.ciphers.gcm import aes_gcm_decrypt
from binius_py.circuits.ciphers.poly1305 import chacha20_poly1305_decrypt
from binius_py.circuits.hashes.blake2 import blake2s, blake2s_compress
from binius_py.circuits.hashes.blake3 import blake3, blake3_compress, blake3_keyed
from binius_py.circuits.hashes.keccak import keccak256, keccak_f, sha3_256
from binius_py.circuits.hashes.mac import hmac
from binius_py.circuits.hashes.ripemd import ripemd160, ripemd160_compress
from binius_py.circuits.hashes.sha2 import sha256, sha256_compress, sha384, sha512, sha512_compress
from binius_py.circuits.hashes.trees import hash_chain, merkle_path_root, merkle_root
from binius_py.circuits.readers.cbor import cbor_field
from binius_py.circuits.readers.json import json_field
from binius_py.circuits.readers.rlp import rlp_item
from binius_py.circuits.readers.trie import trie_lookup
from binius_py.circuits.signatures.ecdsa import ecdsa_recover, ecdsa_verify, ethereum_address
from binius_py.circuits.signatures.ed25519 import ed25519_verify
from binius_py.circuits.signatures.rsa import rsa_pss_verify, rsa_verify
from binius_py.circuits.signatures.slh_dsa import slh_dsa_verify
from binius_py.circuits.text import regex
from binius_py.circuits.text.base64 import base64_decode, base64_encode
from binius_py.circuits.text.numbers import decimal, iso_date, iso_time
from binius_py.circuits.text.strings import Text

__all__ = [
    "Text",
    "aes128",
    "aes256",
    "aes_gcm_decrypt",
    "base64_decode",
    "base64_encode",
    "bigint",
    "blake2s",
    "blake2s_compress",
    "blake3",
    "blake3_compress",
    "blake3_keyed",
    "cbor_field",
    "chacha20",
    "chacha20_block",
    "chacha20_poly1305_decrypt",
    "decimal",
    "ecdsa_recover",
    "ecdsa_verify",
    "ed25519_verify",
    "ethereum_address",
    "hash_chain",
    "hmac",
    "iso_date",
    "iso_time",
    "json_field",
    "keccak256",
    "keccak_f",
    "merkle_path_root",
    "merkle_root",
    "modular",
    "regex",
    "ripemd160",
    "ripemd160_compress",
    "rlp_item",
    "rsa_pss_verify",
    "rsa_verify",
    "secp256k1",
    "sha3_256",
    "sha256",
    "sha256_compress",
    "sha384",
    "sha512",
    "sha512_compress",
    "slh_dsa_verify",
    "trie_lookup",
]
