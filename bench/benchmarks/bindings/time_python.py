#!/usr/bin/env python3
"""Time solver_advisor.solve() against petsc4py calls on the same arrays, as main.cpp does."""

import statistics
import time

import numpy as np
import scipy.sparse
import solver_advisor
from petsc4py import PETSc

SIDE = 26
SAMPLE_COUNT = 300


def main() -> None:
    solver_advisor.register_petsc()
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(SIDE, SIDE))
    rows = scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, format="csr")
    rhs = np.ones(SIDE**3)

    def solve_with_petsc4py() -> None:
        matrix = PETSc.Mat().createAIJWithArrays(rows.shape, (rows.indptr, rows.indices, rows.data))
        b, x = PETSc.Vec().createWithArray(rhs), matrix.createVecRight()
        ksp = PETSc.KSP().create()
        ksp.setType("advisor")
        ksp.setOperators(matrix)
        ksp.setTolerances(rtol=1e-8)
        ksp.setFromOptions()
        ksp.solve(b, x)
        for petsc_object in (ksp, matrix, b, x):
            petsc_object.destroy()

    bindings = {
        "petsc4py": solve_with_petsc4py,
        "solve": lambda: solver_advisor.solve(rows, rhs),
        "Solver": lambda: solver_advisor.Solver(rows).solve(rhs),
    }
    samples: dict[str, list[float]] = {name: [] for name in bindings}
    for _ in range(SAMPLE_COUNT):
        for name, solve in bindings.items():
            start = time.perf_counter()
            solve()
            samples[name].append(time.perf_counter() - start)
    for name, seconds in samples.items():
        ratio = np.median(np.divide(seconds, samples["petsc4py"]))
        print(f"{name}: {1e3 * statistics.median(seconds):.2f} ms, {ratio - 1:+.1%}")


if __name__ == "__main__":
    main()
