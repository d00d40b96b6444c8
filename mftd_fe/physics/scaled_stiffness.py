"""K(s) = sum_e s_e K_e + springs, from stored element matrices, in a pattern and an elimination order that are kept."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from mftd_fe.arrays import Floats, Indices
from mftd_fe.physics.cholesky import Cholesky
from mftd_fe.physics.connectivity import upper_graph

type Axes = tuple[int, ...]
"""Numba compiles for each length of a tuple, and so unrolls the loops over the dimensions."""


class ScaledStiffness:
    """The nodes are eliminated in the order of their numbers. `matrices[chosen]` belong to `cells`."""

    def __init__(self, cells: Indices, matrices: Floats, chosen: Indices, springs: csr_array) -> None:
        self._cells, self._matrices, self._chosen = cells, matrices, chosen
        starts, columns = upper_graph(cells)
        self.axes = tuple(range(dimension := matrices.shape[1] // cells.shape[1]))
        self._slots = _find_slots(cells, starts, columns, dimension)
        self._upper = csr_array(_by_unknown(starts, columns, self.axes), springs.shape)
        # A spring joins a node to the ground, so it lies in the first block of its row.
        rows = np.repeat(self._upper.indptr[:-1], np.diff(springs.indptr))
        self._springs = rows + springs.indices % dimension, springs.data
        self._factor: Cholesky | None = None

    def factorise(self, scales: Floats) -> Cholesky:
        """The factor of K(scales). It replaces the one before."""
        values = np.zeros(self._upper.nnz)
        values[self._springs[0]] = self._springs[1]
        _scatter(values, self._upper.indptr, self._slots, self._cells, self._matrices, self._chosen, scales, self.axes)
        if self._factor is None:
            self._upper.data = values
            self._factor = Cholesky(self._upper, "natural")
        else:
            self._factor.update(values)
        return self._factor

    def derivative(self, left: Floats, right: Floats) -> Floats:
        """d(left . K right)/ds, summed over the columns."""
        return _products(self._cells, self._matrices, self._chosen, left.T.copy(), right.T.copy(), self.axes)


@njit(cache=True)
def _by_unknown(starts: Indices, columns: Indices, axes: Axes) -> tuple[Floats, Indices, Indices]:
    """The arrays of a CSR matrix with a block of zeros for each entry of the nodes' graph."""
    d, filled = len(axes), 0
    rows, unknowns = np.zeros(d * len(starts) - d + 1, np.int32), np.empty(d * d * len(columns), np.int32)
    for row in range(len(rows) - 1):
        for block in range(starts[row // d], starts[row // d + 1]):
            for axis in range(d):
                unknowns[filled + axis] = d * columns[block] + axis
            filled += d
        rows[row + 1] = filled
    return np.zeros(filled), unknowns, rows


@njit(cache=True)
def _find_slots(cells: Indices, starts: Indices, columns: Indices, dimension: int) -> Indices:
    """How far along its row the block of each (cell, node, node) lies, or -1 below the diagonal."""
    count, corners = cells.shape
    slots = np.full((count, corners, corners), -1, np.int32)
    for cell in range(count):
        for a in range(corners):
            start = starts[cells[cell, a]]
            for b in range(corners):
                if cells[cell, b] >= cells[cell, a]:
                    block = start
                    while columns[block] != cells[cell, b]:
                        block += 1
                    slots[cell, a, b] = dimension * (block - start)
    return slots


@njit(cache=True)
def _scatter(
    values: Floats,
    starts: Indices,
    slots: Indices,
    cells: Indices,
    matrices: Floats,
    chosen: Indices,
    scales: Floats,
    axes: Axes,
) -> None:
    (count, corners), d = cells.shape, len(axes)
    for cell in range(count):
        stored, scale = chosen[cell], scales[cell]
        for a in range(corners):
            row = d * cells[cell, a]
            for b in range(corners):
                slot = slots[cell, a, b]
                if slot >= 0:
                    for i in range(d):
                        for j in range(d):
                            values[starts[row + i] + slot + j] += scale * matrices[stored, d * a + i, d * b + j]


@njit(cache=True, fastmath=True)
def _products(cells: Indices, matrices: Floats, chosen: Indices, left: Floats, right: Floats, axes: Axes) -> Floats:
    """left_e . K_e right_e, summed over the rows of `left` and `right`."""
    count, side, d = len(cells), matrices.shape[1], len(axes)
    products, local = np.zeros(count), np.empty(side)
    for cell in range(count):
        stored, total = chosen[cell], 0.0
        for case in range(len(left)):
            for j in range(side):
                local[j] = right[case, d * cells[cell, j // d] + j % d]
            for i in range(side):
                force = 0.0
                for j in range(side):
                    force += matrices[stored, i, j] * local[j]
                total += left[case, d * cells[cell, i // d] + i % d] * force
        products[cell] = total
    return products
