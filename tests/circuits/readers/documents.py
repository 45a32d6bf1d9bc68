"""Makes a circuit of a function that reads one document, and runs it on bytes."""

import binius_py as bn
from binius_py.circuits import Text
from tests.frontend.harness import circuit_of


class Reading:
    """The function takes a text, and any further `u32`. It gives one text or word, or a tuple."""

    def __init__(self, function, capacity=64, numbers=0):
        def body(data, length, *rest):
            results = function(Text(data, length), *rest)
            results = results if isinstance(results, tuple) else (results,)
            pairs = [(x.data, x.length) if isinstance(x, Text) else (x, None) for x in results]
            return [part for pair in pairs for part in pair]

        self.capacity, self.names = capacity, [f"n{i}" for i in range(numbers)]
        types = dict.fromkeys(self.names, bn.u32)
        self.circuit = circuit_of(body, data=bn.u8, length=bn.u32, **types)

    def inputs(self, document, *numbers):
        given = {"data": document.ljust(self.capacity, b"\0"), "length": len(document)}
        return given | dict(zip(self.names, numbers, strict=True))

    def __call__(self, document, *numbers):
        return plain(bn.run(self.circuit, self.inputs(document, *numbers)))

    def proved(self, document, *numbers):
        statement, proof = bn.prove(self.circuit, self.inputs(document, *numbers))
        bn.verify(self.circuit, statement, proof)
        return plain(statement.outputs)

    def accepts(self, document):
        try:
            self(document)
        except bn.Unsatisfied:
            return False
        return True


def plain(outputs):
    results = []
    for i in sorted(i for i in map(int, outputs) if i % 2 == 0):
        value, length = outputs[str(i)], outputs.get(str(i + 1))
        results.append(value.tolist() if length is None else value.tobytes()[:length])
    return results[0] if len(results) == 1 else tuple(results)
