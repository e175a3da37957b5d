"""Compute the smallest eigenvalues of a Laplacian by shift-and-invert with the PC type advisor."""

import numpy as np
import scipy.sparse
import solver_advisor
from petsc4py import PETSc
from slepc4py import SLEPc

solver_advisor.register_petsc()

SIDE = 60
line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(SIDE, SIDE))
rows = scipy.sparse.kronsum(line, 1.3 * line, format="csr")
matrix = PETSc.Mat().createAIJ(rows.shape, csr=(rows.indptr, rows.indices, rows.data))

eps = SLEPc.EPS().create()
eps.setOperators(matrix)
eps.setProblemType(SLEPc.EPS.ProblemType.HEP)
eps.setDimensions(4)
eps.setTarget(0)
eps.getST().setType("sinvert")
eps.getST().getKSP().setType("preonly")
eps.getST().getKSP().getPC().setType("advisor")
eps.setFromOptions()
eps.solve()

eigenvalues = [eps.getEigenvalue(index).real for index in range(4)]
print(eigenvalues)
line_eigenvalues = 2 - 2 * np.cos(np.pi * np.arange(1, 5) / (SIDE + 1))
expected = np.sort(np.add.outer(line_eigenvalues, 1.3 * line_eigenvalues), axis=None)[:4]
assert np.allclose(eigenvalues, expected, rtol=1e-9, atol=0)
