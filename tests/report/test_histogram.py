"""The bars of the report's histogram."""

import pytest

from autograder.report.write import bar_edges


@pytest.mark.parametrize("out_of", [1, 11, 24, 100, 7.5])
def test_a_whole_total_starts_a_bar_of_the_histogram(out_of):
    edges = bar_edges(out_of)
    assert edges[0] == 0 and edges[-2] <= out_of < edges[-1] and len(edges) <= 17
