"""The benchmarks that the manual names still run, and pass their own checks, at small sizes."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.web.node import needs_node

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("arguments", "last_line"),
    [
        ("aggregation --counts 2 --security 100 --runs 1", "2 aggregates to 1"),
        ("blocks --variables 8 --runs 1", "an opening has"),
        ("cluster --jobs 2 --kib 1 --runs 1", "2 workers"),
        ("gadgets --size 4096 --runs 1", "products"),
        pytest.param("kernels blake3 300 --runs 1", "Whole proof", marks=pytest.mark.gpu),
        ("latency --log-rows 8 --seconds 0", "a shuffle of 256 rows"),
        ("levels --size 16 --runs 1", "128 bits, small"),
        ("library merkle_membership --runs 1", "depth 32"),
        ("machine --instructions 20000 --runs 0", "memory"),
        ("mail --size 1024 --runs 1", "A mail of"),
        ("many --backend cpu --size 4 --seconds 1 --workers 1", "4 compressions"),
        ("matrix --rows 16 --runs 1", "bits a product"),
        ("memory chained --scale 0.01", "chained"),
        ("programs --scale 0.001 --runs 1", "tallies"),
        ("signatures p256-constant ed25519 pss-1024 --runs 1", "Mbit each"),
        ("readers", "RLP"),
        ("slh_dsa --count 2 --runs 0", "signatures a second"),
        ("startup --runs 1", "--help"),
        ("tracing sha512_64k", "sha512_64k"),
        ("verifying sizes --most 65536", "65,536"),
        ("verifying false hash_chain", "hash_chain"),
        pytest.param("web sha256 --runs 1", "sha256", marks=needs_node),
        ("witness --most 65536", "65,536"),
        ("zero_knowledge --size 16 --runs 1", "100.0%"),
    ],
)
def test_a_benchmark_runs_to_its_end(arguments, last_line):
    name, *options = arguments.split()
    command = [sys.executable, "-m", f"benchmarks.{name}", *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert last_line in done.stdout.splitlines()[-1]


def test_the_ntt_plot_is_drawn_from_its_saved_times(tmp_path):
    image = tmp_path / "ntt.png"
    command = [sys.executable, "-m", "benchmarks.ntt", "plot", "docs/ntt.json", image]
    subprocess.run(command, cwd=ROOT, check=True)
    assert image.read_bytes().startswith(b"\x89PNG")
