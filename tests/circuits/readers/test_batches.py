import json

import cbor2
import numpy as np
import pytest
import rlp

from binius_py.circuits import Text
from binius_py.circuits.readers.cbor import cbor_field
from binius_py.circuits.readers.json import json_field
from binius_py.circuits.readers.rlp import rlp_item
from tests.frontend.harness import evaluate


@pytest.mark.parametrize(
    "reader, write, key",
    [
        (json_field, lambda x: json.dumps({"a": x}).encode(), "a"),
        (cbor_field, lambda x: cbor2.dumps({"a": x}), "a"),
        (rlp_item, lambda x: rlp.encode([x]), 0),
    ],
    ids=["json", "cbor", "rlp"],
)
def test_each_document_of_a_batch_has_its_own_index(reader, write, key):
    def read(data, lengths, index):
        return reader(Text(data, lengths), key, index).integer()

    documents = [write(x) for x in ([5], [[1, 2], 300], [1, 2, 70000])]
    data = np.array([list(x.ljust(32, b"\0")) for x in documents], np.uint8)
    (found,) = evaluate(read, data, np.uint32([*map(len, documents)]), np.uint32([0, 1, 2]))
    assert found.tolist() == [5, 300, 70000]
