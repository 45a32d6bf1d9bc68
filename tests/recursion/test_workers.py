"""Worker processes verify the proofs of a large aggregate, and prove its nodes."""

from concurrent.futures import wait

import pytest

import binius_py as bn
from binius_py.recursion import children, tree, unfolding
from binius_py.scale import local, pool, processes
from tests.recursion.test_aggregating import KEY, pair, pairs

COUNT = 8


@pytest.fixture
def warm(no_workers, monkeypatch, backend_name):
    """Aggregates through nodes of two, once every worker has had its trials."""
    monkeypatch.setattr(tree, "MAX_CHILDREN", 2)
    monkeypatch.setattr(processes, "SHORT_RUN", 0)
    monkeypatch.setattr(children, "SHORT_RUN", 0)
    monkeypatch.setattr(local, "SHORT_RUN", 0)
    given = pairs(COUNT)
    bn.aggregate(KEY, given, backend=backend_name)
    wait(trial for each in pool.get_pool().workers for trial in each.trials.values())
    return given


def test_workers_do_the_lowest_heights_and_name_an_invalid_proof(warm, backend_name, monkeypatch):
    verified, proved = [], []
    verify, prove = unfolding.verifier.verify, local.prove_job
    monkeypatch.setattr(
        unfolding.verifier, "verify", lambda *it: verified.append(it[0]) or verify(*it)
    )
    monkeypatch.setattr(local, "prove_job", lambda job: proved.append(job) or prove(job))
    combined = bn.aggregate(KEY, warm, backend=backend_name)
    # Of the seven nodes, the upper three are too few for workers.
    assert len(proved) == len(verified) == 3 and KEY.system not in verified
    bn.verify_aggregate(KEY, [statement for statement, _ in warm], combined)

    proved.clear()
    warm[5] = pair(5)[0], pair(6)[1]
    with pytest.raises(bn.InvalidProof, match="proof 5: "):
        bn.aggregate(KEY, warm, backend=backend_name)
    assert not proved and pool.get_pool().workers


def test_an_error_that_is_kept_does_not_keep_the_workers(warm, backend_name, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "missing")
    with pytest.raises(FileExistsError) as kept:
        bn.aggregate(KEY, warm, backend=backend_name, resume=tmp_path / "link")
    assert kept.tb and pool.get_pool().stop_if_idle()


@pytest.mark.parametrize("workers", [0, 2.0])
def test_a_bad_number_of_workers_is_refused(workers):
    with pytest.raises(bn.InputError, match="worker"):
        bn.aggregate(KEY, pairs(2), workers=workers)
