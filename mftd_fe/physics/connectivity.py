"""Graph searches that run for every design, where scipy's conversions would cost more than the search."""

import numpy as np
from numba import njit

from mftd_fe.arrays import Indices


@njit(cache=True)
def _root(parents: Indices, vertex: int) -> int:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex


@njit(cache=True)
def components(pairs: Indices, owners: Indices, kept: np.ndarray, count: int) -> Indices:
    """The lowest vertex joined to each of `count`, through the pairs whose two `owners` are both `kept`."""
    parents = np.arange(count)
    for pair in range(len(pairs)):
        if kept[owners[pair, 0]] and kept[owners[pair, 1]]:
            first, second = _root(parents, pairs[pair, 0]), _root(parents, pairs[pair, 1])
            parents[max(first, second)] = min(first, second)
    for vertex in range(count):
        parents[vertex] = parents[parents[vertex]]
    return parents


@njit(cache=True)
def upper_graph(cells: Indices) -> tuple[Indices, Indices]:
    """Each node and the higher ones that share a cell with it, as the row starts and sorted columns of a CSR matrix."""
    count = cells.max() + 1
    rows = np.empty((count, 1 + np.bincount(cells.ravel()).max() * (cells.shape[1] - 1)), np.int32)
    lengths = np.zeros(count, np.int32)
    for cell in cells:
        for row in cell:
            for column in cell:
                if column < row:
                    continue
                place = 0
                while place < lengths[row] and rows[row, place] < column:
                    place += 1
                if place == lengths[row] or rows[row, place] != column:
                    for later in range(lengths[row], place, -1):
                        rows[row, later] = rows[row, later - 1]
                    rows[row, place] = column
                    lengths[row] += 1
    starts, columns = np.zeros(count + 1, np.int32), np.empty(lengths.sum(), np.int32)
    for row in range(count):
        starts[row + 1] = starts[row] + lengths[row]
        for place in range(lengths[row]):
            columns[starts[row] + place] = rows[row, place]
    return starts, columns
