"""Solve a Poisson problem from SciPy, and then a sequence of related systems."""

import numpy as np
import scipy.sparse
import solver_advisor

line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(100, 100))
matrix = scipy.sparse.kronsum(line, line, format="csr")
rhs = np.ones(matrix.shape[0])

result = solver_advisor.solve(matrix, rhs, rtol=1e-10)
print(result.configuration, result.residual, result.x.max())
assert np.linalg.norm(rhs - matrix @ result.x) <= 1e-10 * np.linalg.norm(rhs)

solver = solver_advisor.Solver(matrix)
for step in range(5):
    solver.update_values(matrix.data * (1 + step / 100))
    x = solver.solve(rhs).x
assert np.allclose(1.04 * x, result.x)

print(solver_advisor.advise(matrix)[0].options)
print(solver_advisor.predict_spmv(matrix).seconds)
print(solver_advisor.compute_features(matrix)["frobenius_norm"])
