"""Sparse Cholesky factorisation by CHOLMOD, through PETSc."""

import numpy as np
from petsc4py import PETSc
from scipy.sparse import csr_array

from mftd_fe.arrays import Floats
from mftd_fe.errors import Infeasible


class Cholesky:
    """The factor of a symmetric positive definite matrix."""

    def __init__(self, matrix: csr_array) -> None:
        matrix.sort_indices()
        arrays = (matrix.indptr.astype(PETSc.IntType), matrix.indices.astype(PETSc.IntType), matrix.data)
        self._matrix = PETSc.Mat().createAIJWithArrays(matrix.shape, arrays, comm=PETSc.COMM_SELF)
        self._matrix.setOption(PETSc.Mat.Option.SPD, True)
        self._solver = PETSc.PC().create(PETSc.COMM_SELF)
        self._solver.setType("cholesky")
        self._solver.setFactorSolverType("cholmod")
        self._solver.setOperators(self._matrix)
        try:
            self._solver.setUp()
        except PETSc.Error as error:
            raise Infeasible("the stiffness matrix is singular") from error

    def solve(self, right: Floats) -> Floats:
        """Solve for each column of `right`."""
        solution = np.empty(right.shape, order="F")
        known, unknown = (
            PETSc.Mat().createDense(right.shape, array=columns, comm=PETSc.COMM_SELF)
            for columns in (np.asfortranarray(right), solution)
        )
        self._solver.getFactorMatrix().matSolve(known, unknown)
        return solution
