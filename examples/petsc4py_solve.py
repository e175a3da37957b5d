"""Solve a Poisson problem with petsc4py and the KSP type advisor."""

import solver_advisor
from petsc4py import PETSc

solver_advisor.register_petsc()

SIDE = 100
matrix = PETSc.Mat().createAIJ(SIDE**2, nnz=5)
for row in range(*matrix.getOwnershipRange()):
    matrix[row, row] = 4
    for column in (row - SIDE, row - 1, row + 1, row + SIDE):
        if 0 <= column < SIDE**2 and (abs(column - row) > 1 or column // SIDE == row // SIDE):
            matrix[row, column] = -1
matrix.assemble()
x, b = matrix.createVecs()
b.set(1)

ksp = PETSc.KSP().create()
ksp.setOperators(matrix)
ksp.setType("advisor")
ksp.setTolerances(rtol=1e-8)
ksp.setFromOptions()
ksp.solve(b, x)

residual = (b - matrix * x).norm() / b.norm()
PETSc.Sys.Print(f"relative residual {residual:.1e} after {ksp.getIterationNumber()} iterations")
assert residual <= 1e-8
