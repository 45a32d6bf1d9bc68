"""A compiled circuit as plain data, so that a verifier needs none of the prover's code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from blake3 import blake3

from binius_py.core import limits
from binius_py.core.definition import Definition, Parameter, require_circuit, single_words
from binius_py.core.errors import CircuitError, InputError, InvalidProof, TooLarge
from binius_py.core.system import NEWEST_VERSION, System
from binius_py.core.validation import require, validate, validate_interface
from binius_py.core.values import as_bytes, as_mapping
from binius_py.files import key_v1
from binius_py.files.shapes import Shapes, as_shapes, check_defaults, check_layouts, check_shapes
from binius_py.files.statement import MAX_JSON_BYTES, Statement, most_json_bytes
from binius_py.protocol.formats import v2_key
from binius_py.protocol.formats.base import LEAST_SECURITY, Terms, as_security
from binius_py.protocol.formats.versions import DEFAULT, fingerprint

MAGIC = b"BNVKEY\0\n"
MAX_BYTES = 1 << 30

_MOST_FRAMING_BYTES = len(MAGIC) + 4 + 1 + 32


@dataclass(frozen=True, eq=False)
class VerifyingKey:
    """One circuit at one set of shapes and constants. `verify` takes it in place of the circuit.

    A key decides which statements are true, so get it, or its `identity`, from a source that you
    trust as much as you would the circuit's code.
    """

    system: System
    terms: Terms = DEFAULT
    batch: bool = False
    """Whether the first axis is independent rows, so that the key may verify a bundle's parts."""

    @classmethod
    def of(
        cls,
        circuit: Definition,
        statement: Statement | Shapes | None = None,
        constants: Mapping[str, int] | None = None,
        *,
        shapes: Shapes | None = None,
        security: int | None = None,
    ) -> "VerifyingKey":
        """For these shapes of the inputs and these constants. A statement supplies the rest, but no
        shape or constant that `verify` would refuse, no demanded constant, and no second free axis
        of a public input. Shapes may stand in its place.

        The key verifies proofs of just that `security`: by default the statement's, or else 100.
        """
        require_circuit(circuit)
        parameters = circuit.parameters
        shapes = as_shapes(shapes, parameters)
        constants = as_mapping("constants", {} if constants is None else constants)
        for p in parameters:
            if p.kind == "constant" and p.name in circuit.demands and p.name not in constants:
                raise InputError(
                    f"what the circuit proves depends on {p.name!r}: give the value that you "
                    f"expect, as constants={{{p.name!r}: ...}} ({p.name}=... on the command line)"
                )
        version, stated_security = NEWEST_VERSION, LEAST_SECURITY
        if isinstance(statement, Statement):
            version, stated_security = statement.version, statement.security
            try:
                check_shapes(parameters, statement, shapes)
                check_layouts(parameters, statement, shapes)
                check_defaults(parameters, statement, constants, "constants")
            except InvalidProof as error:
                raise InputError(str(error)) from None
            shapes, constants = statement.shapes, {**statement.constants, **constants}
        else:
            shapes = {**single_words(parameters), **as_shapes(statement, parameters), **shapes}
        security = as_security(stated_security if security is None else security)
        version = version if security == stated_security else NEWEST_VERSION
        system = circuit.system(shapes, constants, version)
        validate(system)  # or else its file could be written and not read
        terms = Terms.of(circuit, system.interface, version, security)
        batch = version > 1 and is_batch(circuit, shapes, constants)
        return circuit.whole_key(cls(system, terms, batch))

    @property
    def version(self) -> int:
        return self.terms.version

    @property
    def security(self) -> int:
        return self.terms.security

    @property
    def demands(self) -> tuple[str, ...]:
        """The public inputs and outputs that the circuit demands. A key fixes its constants."""
        return self.terms.demands

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """As a circuit's, with every shape fixed."""
        interface = self.system.interface
        return (
            *(
                Parameter(s.name, "private", s.width, s.shape, signed=s.signed)
                for s in interface.private
            ),
            *(
                Parameter(s.name, "public", s.width, s.shape, signed=s.signed)
                for s in interface.public
            ),
            *(Parameter(name, "constant", default=value) for name, value in interface.constants),
        )

    @property
    def fingerprint(self) -> str:
        """As in the statements that the key verifies. It does not cover `batch`, nor in version 1
        `demands`.
        """
        return fingerprint(self.system, self.terms).hex()

    @property
    def identity(self) -> str:
        """A hash of all of the key. Keys with one identity accept just the same proofs."""
        rest = json.dumps([sorted(set(self.demands)), self.batch]).encode()
        data = bytes.fromhex(self.fingerprint) + rest
        return blake3(data, derive_key_context="binius-py key identity").hexdigest()

    @property
    def most_statement_bytes(self) -> int:
        """The longest JSON that a statement for this key can be, a bundle's included."""
        size = most_json_bytes(self.system.interface, limits.MAX_PARTS if self.batch else 1)
        return min(size, MAX_JSON_BYTES)

    def read_statement(self, data: str | bytes) -> Statement:
        """As `Statement.from_json`, but what is too long for this key is refused unparsed."""
        limits.check(len(data), self.most_statement_bytes, "bytes in a statement for this key")
        return Statement.from_json(data)

    def __repr__(self) -> str:
        return f"<VerifyingKey {self.identity}>"

    def to_bytes(self) -> bytes:
        write = key_v1.write if self.version == 1 else v2_key.write
        parts, size = [MAGIC, self.version.to_bytes(4, "little")], 0
        for piece in write(self.system, self.terms):
            parts.append(piece)
            if (size := size + len(piece)) > MAX_BYTES - _MOST_FRAMING_BYTES:
                raise TooLarge(f"the key would be past the limit of {MAX_BYTES:,} bytes")
        return b"".join([*parts, self._trailer])

    @property
    def _trailer(self) -> bytes:
        if self.version == 1:
            return bytes.fromhex(self.fingerprint)
        return bytes([self.batch]) + bytes.fromhex(self.identity)

    @classmethod
    def from_bytes(cls, data: bytes) -> "VerifyingKey":
        """Raises InputError if it is malformed or damaged."""
        from binius_py.files import aggregate  # which is built on this module

        data = as_bytes("key", data)
        if data.startswith(aggregate.KEY_MAGIC):
            return aggregate.ChainKey.around(aggregate.AggregateKey.from_bytes(data))
        return cls.from_plain_bytes(data)

    @classmethod
    def from_plain_bytes(cls, data: bytes) -> "VerifyingKey":
        """As `from_bytes`, but never the key of a chain, which holds other keys."""
        limits.check(len(data), MAX_BYTES, "bytes in the key")
        if not data.startswith(MAGIC):
            raise InputError("this is not a binius-py key")
        rest = memoryview(data)[len(MAGIC) :]

        def take(count: int) -> memoryview:
            nonlocal rest
            if count > len(rest):
                raise InputError("the key ends before all that it claims to hold")
            taken, rest = rest[:count], rest[count:]
            return taken

        version = int.from_bytes(take(4), "little")
        if not 1 <= version <= NEWEST_VERSION:
            raise InputError(
                f"the key has format version {version}, "
                f"and this release reads up to {NEWEST_VERSION}"
            )
        system, terms = (key_v1.read if version == 1 else v2_key.read)(take)
        validate_interface(system.interface)
        stated = {slot.name for slot in system.interface.public + system.interface.outputs}
        require(stated >= set(terms.demands), "it demands what is no public input or output")
        validate(system)
        key = cls(system, terms, version > 1 and rest[:1] == b"\1")
        if rest != key._trailer:
            raise InputError("the key is damaged: it does not end with its own hash")
        return key


def is_batch(circuit: Definition, shapes: Shapes, constants: Mapping[str, int]) -> bool:
    """A circuit that is declared a batch may still be none at some shapes, as one message is."""
    try:
        circuit.check_batch(shapes, constants)
    except (CircuitError, InputError):
        return False
    return True
