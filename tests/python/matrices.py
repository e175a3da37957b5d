import scipy.sparse


def make_laplacian(side: int, convection: float = 0.0) -> scipy.sparse.csr_matrix:
    line = scipy.sparse.diags([-1 - convection, 2, -1 + convection], [-1, 0, 1], shape=(side, side))
    return scipy.sparse.kronsum(line, line, format="csr")


def make_petsc_matrix(rows: scipy.sparse.csr_matrix) -> object:
    from petsc4py import PETSc

    return PETSc.Mat().createAIJ(rows.shape, csr=(rows.indptr, rows.indices, rows.data))
