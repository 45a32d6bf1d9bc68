import pytest

from binius_py.core.errors import InputError
from binius_py.core.system import Interface, Slot
from binius_py.core.validation import validate_interface

X = Slot("x", 8, (2,))


def test_an_output_may_have_a_private_inputs_name():
    assert validate_interface(Interface((X,), (), (X,), (("n", 1),))) is None


@pytest.mark.parametrize(
    ("interface", "defect"),
    [
        (Interface((X._replace(width=24),), (), (), ()), "unknown"),
        (Interface((), (), (X._replace(shape=(0, 1 << 60)),), ()), "limit"),
        (Interface((X,), (X,), (), ()), "twice"),
        (Interface((), (X,), (), (("x", 1),)), "twice"),
        (Interface((), (), (X, X), ()), "twice"),
    ],
)
def test_a_malformed_interface_is_refused(interface, defect):
    with pytest.raises(InputError, match=defect):
        validate_interface(interface)
