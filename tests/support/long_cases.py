"""Marks single cases of a parametrised test as `long`, which the default run leaves out."""

import pytest


def long_case(*values):
    return pytest.param(*values, marks=pytest.mark.long)


def only_quick(quick, *, among):
    """Gives every value as a case, and marks all but the quick ones as long."""
    assert set(quick) <= set(among)
    return [value if value in quick else long_case(value) for value in among]
