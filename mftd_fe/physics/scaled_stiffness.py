"""K(s) = sum_e s_e K_e + springs, from stored element matrices, in a pattern and an elimination order that are kept."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from mftd_fe.arrays import Floats, Indices
from mftd_fe.physics.cholesky import Cholesky
from mftd_fe.physics.connectivity import upper_graph


class ScaledStiffness:
    """The nodes are eliminated in the order of their numbers. `matrices[chosen]` belong to `cells`."""

    def __init__(self, cells: Indices, matrices: Floats, chosen: Indices, springs: csr_array) -> None:
        self._cells, self._matrices, self._chosen = cells, matrices, chosen
        starts, columns = upper_graph(cells)
        self._slots = _find_slots(cells, starts, columns)
        self._upper = csr_array(_by_unknown(starts, columns), (2 * len(starts) - 2,) * 2)
        # A spring joins a node to the ground, so it lies in the first block of its row.
        self._springs = np.repeat(self._upper.indptr[:-1], np.diff(springs.indptr)) + springs.indices % 2, springs.data
        self._factor: Cholesky | None = None

    def factorise(self, scales: Floats) -> Cholesky:
        """The factor of K(scales). It replaces the one before."""
        values = np.zeros(self._upper.nnz)
        values[self._springs[0]] = self._springs[1]
        _scatter(values, self._upper.indptr, self._slots, self._cells, self._matrices, self._chosen, scales)
        if self._factor is None:
            self._upper.data = values
            self._factor = Cholesky(self._upper, "natural")
        else:
            self._factor.update(values)
        return self._factor

    def derivative(self, left: Floats, right: Floats) -> Floats:
        """d(left . K right)/ds, summed over the columns."""
        return _products(self._cells, self._matrices, self._chosen, left.T.copy(), right.T.copy())


@njit(cache=True)
def _by_unknown(starts: Indices, columns: Indices) -> tuple[Floats, Indices, Indices]:
    """The arrays of a CSR matrix with a 2 x 2 block of zeros for each entry of the nodes' graph."""
    rows, unknowns, filled = np.zeros(2 * len(starts) - 1, np.int32), np.empty(4 * len(columns), np.int32), 0
    for row in range(len(rows) - 1):
        for block in range(starts[row // 2], starts[row // 2 + 1]):
            unknowns[filled], unknowns[filled + 1] = 2 * columns[block], 2 * columns[block] + 1
            filled += 2
        rows[row + 1] = filled
    return np.zeros(filled), unknowns, rows


@njit(cache=True)
def _find_slots(cells: Indices, starts: Indices, columns: Indices) -> Indices:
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
                    slots[cell, a, b] = 2 * (block - start)
    return slots


@njit(cache=True)
def _scatter(
    values: Floats, starts: Indices, slots: Indices, cells: Indices, matrices: Floats, chosen: Indices, scales: Floats
) -> None:
    count, corners = cells.shape
    for cell in range(count):
        stored, scale = chosen[cell], scales[cell]
        for a in range(corners):
            first, second = starts[2 * cells[cell, a]], starts[2 * cells[cell, a] + 1]
            for b in range(corners):
                slot = slots[cell, a, b]
                if slot >= 0:
                    for axis in range(2):
                        values[first + slot + axis] += scale * matrices[stored, 2 * a, 2 * b + axis]
                        values[second + slot + axis] += scale * matrices[stored, 2 * a + 1, 2 * b + axis]


@njit(cache=True, fastmath=True)
def _products(cells: Indices, matrices: Floats, chosen: Indices, left: Floats, right: Floats) -> Floats:
    """left_e . K_e right_e, summed over the rows of `left` and `right`."""
    count, side = len(cells), matrices.shape[1]
    products, local = np.zeros(count), np.empty(side)
    for cell in range(count):
        stored, total = chosen[cell], 0.0
        for case in range(len(left)):
            for j in range(side):
                local[j] = right[case, 2 * cells[cell, j // 2] + j % 2]
            for i in range(side):
                force = 0.0
                for j in range(side):
                    force += matrices[stored, i, j] * local[j]
                total += left[case, 2 * cells[cell, i // 2] + i % 2] * force
        products[cell] = total
    return products
