"""An aggregate and its key, as data and as bytes. Both begin with the outline of the tree."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from blake3 import blake3

from binius_py.core import field, limits
from binius_py.core.errors import InputError, InvalidProof
from binius_py.core.validation import require as require_of_key
from binius_py.core.values import as_bytes
from binius_py.files import key as keys
from binius_py.files.chain import JOINT_BYTES, whole_keys
from binius_py.files.key import VerifyingKey
from binius_py.files.tree import Entry, Group, Kind, Outline, readings_beneath
from binius_py.protocol.commitment.bounds import MAX_PROOF_BYTES
from binius_py.protocol.formats import base
from binius_py.protocol.transcript import DIGEST_BYTES, Reader, require

MAGIC, KEY_MAGIC = b"BNAGGRE\n", b"BNAGKEY\n"
FORMAT_VERSION = 2
MAX_BYTES = 2 * MAX_PROOF_BYTES
MAX_JOINTS = 1 << 14

VERSION = FORMAT_VERSION.to_bytes(4, "little")


class Aggregate(NamedTuple):
    """The top node's statement, as bytes, and its proof; and the joints of all its chains."""

    outline: Outline
    statement: bytes
    proof: bytes
    joints: tuple[bytes, ...] = ()

    @property
    def statements(self) -> int:
        return self.outline.leaves - len(self.joints)

    @property
    def is_one_chain(self) -> bool:
        """Such an aggregate passes for the proof of its one statement."""
        return bool(self.joints) and self.statements == 1

    def to_bytes(self) -> bytes:
        top = _framed(self.statement) + _framed(self.proof)
        return b"".join([MAGIC, VERSION, self.outline.to_bytes(), top, *self.joints])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Aggregate":
        require(
            not data.startswith(base.MAGIC),
            "this is a single proof, not an aggregate: `verify` checks it, with its one statement "
            "and its circuit or that circuit's key",
        )
        require(len(data) <= MAX_BYTES, f"an aggregate has at most {MAX_BYTES:,} bytes")
        reader = _opened(data, MAGIC, "an aggregate")
        found = cls(Outline.read(reader), _unframed(reader), _unframed(reader))
        count = (len(data) - len(found.to_bytes())) // JOINT_BYTES
        require(count <= min(MAX_JOINTS, found.statements - 1), "the aggregate has too many joints")
        joints = tuple(reader.read(JOINT_BYTES) for _ in range(count))
        reader.finish()
        return found._replace(joints=joints)


@dataclass(frozen=True, eq=False)
class AggregateKey:
    """The keys of all the proofs in one shape of aggregate, from `aggregate_key`. It verifies those
    aggregates with no compiling, in every later release. Trust it as you would any key.
    """

    top: Kind

    @cached_property
    def keys(self) -> list[VerifyingKey]:
        """That of each statement."""
        return list(whole_keys(self.top.leaves()))

    @property
    def statements(self) -> int:
        return len(self.keys)

    @property
    def is_one_chain(self) -> bool:
        return self.statements == 1 < self.top.outline.leaves

    @property
    def security(self) -> int:
        """That of the weakest proof in the tree."""
        return min(kind.key.security for kind in self.top.kinds)

    @property
    def inner(self) -> list[VerifyingKey]:
        """The distinct keys of the aggregated proofs."""
        return [kind.key for kind in self.top.kinds if not kind.groups]

    @cached_property
    def identity(self) -> str:
        """A hash of all of the key."""
        parts = [
            self.top.outline.to_bytes(),
            *(bytes.fromhex(k.key.identity) for k in self.top.kinds),
        ]
        return blake3(b"".join(parts), derive_key_context="binius-py 2 aggregate key").hexdigest()

    def require_fits(self, found: Aggregate) -> None:
        ours, theirs = self.statements, found.statements
        require(
            found.outline == self.top.outline,
            f"the key is for another tree of proofs, with {ours:,} statements where the aggregate "
            f"has {theirs:,}: use this aggregate's own key, or the key or circuit of its proofs",
        )
        require(ours == theirs, "the aggregate has another number of joints than its chains need")

    def __repr__(self) -> str:
        return f"<AggregateKey {self.identity}>"

    def to_bytes(self) -> bytes:
        parts = [_framed(kind.key.to_bytes()) for kind in self.top.kinds]
        head = KEY_MAGIC, VERSION, self.top.outline.to_bytes()
        data = b"".join([*head, *parts, bytes.fromhex(self.identity)])
        limits.check(len(data), keys.MAX_BYTES, "bytes in the key")
        return data

    @classmethod
    def from_bytes(cls, data: bytes) -> "AggregateKey":
        """Raises InputError if it is malformed or damaged."""
        data = as_bytes("key", data)
        limits.check(len(data), keys.MAX_BYTES, "bytes in the key")
        if data.startswith(keys.MAGIC):
            raise InputError("this is a circuit's key: read it with `VerifyingKey.from_bytes`")

        def next_key(_: Entry, groups: tuple[Group, ...]) -> VerifyingKey:
            key = VerifyingKey.from_plain_bytes(_unframed(reader))
            require_of_key(key.version == FORMAT_VERSION, "it holds a key of another version")
            if readings := readings_beneath(groups):
                elements = max(reading.variables for reading in readings) + len(readings)
                fits = key.system.interface.statement_size == DIGEST_BYTES + field.BYTES * elements
                require_of_key(fits, "a node's statement does not fit the keys beneath it")
            return key

        try:
            reader = _opened(data, KEY_MAGIC, "an aggregate's key")
            key = cls(Outline.read(reader).filled(next_key))
            stated = reader.read(DIGEST_BYTES).hex()
            require(stated == key.identity, "it does not end with its own hash")
            reader.finish()
            _ = key.keys  # which refuses a broken chain
        except InvalidProof as error:
            raise InputError(
                f"the key cannot be read: {error}".replace("the proof", "it")
            ) from None
        return key


@dataclass(frozen=True, eq=False, repr=False)
class ChainKey(VerifyingKey):
    """The segments' key, with the key of their aggregate. Its bytes are the latter's."""

    tree: AggregateKey = dataclasses.field(kw_only=True)

    @classmethod
    def around(cls, tree: AggregateKey) -> "ChainKey":
        if not tree.is_one_chain:
            raise InputError(
                "this is the key of an aggregate, and not of one proof: read it with "
                "`AggregateKey.from_bytes`"
            )
        return cls(tree.keys[0].system, tree.keys[0].terms, tree=tree)

    @property
    def identity(self) -> str:
        return self.tree.identity

    def to_bytes(self) -> bytes:
        return self.tree.to_bytes()


def is_one_chain(proof: bytes) -> bool:
    return proof.startswith(MAGIC) and Aggregate.from_bytes(proof).is_one_chain


def _opened(data: bytes, magic: bytes, what: str) -> Reader:
    require(data.startswith(magic), f"this is not {what}")
    reader = Reader(data, len(magic))
    version = int.from_bytes(reader.read(len(VERSION)), "little")
    require(
        version == FORMAT_VERSION,
        f"this is {what} of format version {version}, and this release reads {FORMAT_VERSION}",
    )
    return reader


def _framed(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data


def _unframed(reader: Reader) -> bytes:
    return reader.read(int.from_bytes(reader.read(4), "little"))
