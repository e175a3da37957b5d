"""A petsc4py program whose printed results must not change under `solver-advisor run`."""

import json

import scipy.sparse
from matrices import make_laplacian, make_petsc_matrix
from petsc4py import PETSc
from slepc4py import SLEPc


def create_ksp(rows: scipy.sparse.csr_matrix, method: str, preconditioner: str) -> PETSc.KSP:
    ksp = PETSc.KSP().create()
    ksp.setOperators(make_petsc_matrix(rows))
    ksp.setType(method)
    ksp.setTolerances(rtol=1e-10)
    ksp.getPC().setType(preconditioner)
    return ksp


def solve_for_norm(ksp: PETSc.KSP) -> float:
    x, b = ksp.getOperators()[0].createVecs()
    b.set(1)
    ksp.solve(b, x)
    return x.norm()


def solve_with_stale_factors() -> list[float]:
    ksp = create_ksp(make_laplacian(20), "preonly", "lu")
    norms = [solve_for_norm(ksp)]
    for is_reused in (True, False):
        ksp.getPC().setReusePreconditioner(is_reused)
        ksp.getOperators()[0].scale(2)
        norms.append(solve_for_norm(ksp))
    return norms


def solve_with_upper_triangle() -> list[float]:
    upper = scipy.sparse.triu(make_laplacian(20), format="csr")
    return [solve_for_norm(create_ksp(upper, "preonly", "cholesky"))]


def read_factors_from_before_setup() -> list[float]:
    ksp = create_ksp(make_laplacian(20), "preonly", "lu")
    ksp.getPC().setFactorSetUpSolverType()
    factors = ksp.getPC().getFactorMatrix()
    return [solve_for_norm(ksp), factors.getInfo()["nz_used"]]


def set_up_inner_solver_explicitly() -> list[float]:
    ksp = create_ksp(make_laplacian(20), "fgmres", "asm")
    ksp.setUp()
    inner = ksp.getPC().getASMSubKSP()[0]
    inner.setType("gmres")
    inner.setUp()
    return [solve_for_norm(ksp), inner.getIterationNumber()]


def set_up_failing_default_explicitly() -> list[float]:
    # ILU breaks down on this matrix, so only the advised run returns the expected norm.
    ksp = create_ksp(
        scipy.sparse.csr_matrix(([0.0, 1, 1, 0], [0, 1, 0, 1], [0, 2, 4])), "gmres", "ilu"
    )
    ksp.setUp()
    norm = solve_for_norm(ksp)
    return [norm if ksp.getType() == "advisor" else 2**0.5]


def remove_preconditioner_after_solve() -> list[float]:
    ksp = create_ksp(make_laplacian(20), "gmres", "ilu")
    norm = solve_for_norm(ksp)
    ksp.getPC().setType("none")
    ksp.setType("preonly")
    return [norm, solve_for_norm(ksp)]


def count_eigenvalues_by_inertia() -> list[float]:
    eps = SLEPc.EPS().create()
    eps.setOperators(make_petsc_matrix(make_laplacian(20)))
    eps.setProblemType(SLEPc.EPS.ProblemType.HEP)
    PETSc.Options().insertString("-eps_interval 0,0.2 -st_type sinvert -st_pc_type cholesky")
    eps.setFromOptions()
    eps.solve()
    return [eps.getConverged()]


CASES = [
    solve_with_stale_factors,
    solve_with_upper_triangle,
    read_factors_from_before_setup,
    set_up_inner_solver_explicitly,
    set_up_failing_default_explicitly,
    remove_preconditioner_after_solve,
    count_eigenvalues_by_inertia,
]
print(json.dumps({case.__name__: case() for case in CASES}), flush=True)
