"""The readers of JSON, CBOR and RLP, and look-ups in a trie."""

import ast
from collections.abc import Iterator

from mutants import ROOT, Mutant, mutant

SOURCE, TESTS = "binius_py/circuits/readers/{}.py", "tests/circuits/readers/test_{}.py"
ASSERTIONS = ("never", "bn.assert_true", "bn.assert_eq")
EXAMPLE = "tests/examples/test_ethereum_state.py", "examples/ethereum_state.py"


def mutants() -> Iterator[Mutant]:
    for module in ("json", "json_pass", "cbor", "cbor_pass", "rlp", "trie", "values"):
        file = SOURCE.format(module)
        source = (ROOT / file).read_text()
        tests = TESTS.format(module.removesuffix("_pass").replace("values", "json"))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ASSERTIONS:
                name = f"{module} checks {ast.unparse(node.args[0])}"
                yield mutant(name, tests, file, ast.get_source_segment(source, node) or "", "pass")
    for name, module, old, new in [
        ("a string anywhere in the document", "json", " & self._items(own)", ""),
        ("a key of any object", "json", "own & parts.keys &", "parts.keys &"),
        ("a key in any string", "json", "own & parts.keys &", "own &"),
        ("a map's values as keys", "cbor", "return keys & marks", "return marks"),
        ("a leaf off the key's path", "trie", "on_path & spent &", "spent &"),
    ]:
        yield mutant(name, TESTS.format(module), SOURCE.format(module), old, new)
    yield mutant("a balance with no lower bound", *EXAMPLE, "(value >= least) & ", "")
    yield mutant("a balance with no upper bound", *EXAMPLE, " & (value <= most)", "")
