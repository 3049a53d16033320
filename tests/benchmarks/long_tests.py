"""Runs the tests that are marked `long`. Any further options go to pytest.

python -m tests.benchmarks.long_tests
"""

import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main([str(Path(__file__).parents[1]), "-m", "long", "-n", "2", *sys.argv[1:]]))
