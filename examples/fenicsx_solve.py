"""Solve a linear, a nonlinear and a nested problem with FEniCSx 0.11, and compare them with LU."""

import numpy as np
import solver_advisor
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem, NonlinearProblem
from mpi4py import MPI
from petsc4py import PETSc
from ufl import div, dx, grad, inner

solver_advisor.register_petsc()

Options = dict[str, object]
domain = mesh.create_unit_square(MPI.COMM_WORLD, 48, 48)


def fix_left_and_right(space: fem.FunctionSpace) -> list[fem.DirichletBC]:
    dofs = fem.locate_dofs_geometrical(space, lambda x: np.isclose(x[0] * (1 - x[0]), 0))
    return [fem.dirichletbc(fem.Function(space), dofs)]


def solve_linear(prefix: str, options: Options) -> fem.Function:
    space = fem.functionspace(domain, ("Lagrange", 2))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    a, rhs, bcs = inner(grad(u), grad(v)) * dx, v * dx, fix_left_and_right(space)
    problem = LinearProblem(a, rhs, bcs=bcs, petsc_options_prefix=prefix, petsc_options=options)
    return problem.solve()


def solve_newton(prefix: str, options: Options) -> fem.Function:
    space = fem.functionspace(domain, ("Lagrange", 1))
    u, v = fem.Function(space), ufl.TestFunction(space)
    f, bcs = inner((1 + u**2) * grad(u), grad(v)) * dx - 10 * v * dx, fix_left_and_right(space)
    problem = NonlinearProblem(f, u, bcs=bcs, petsc_options_prefix=prefix, petsc_options=options)
    return problem.solve()


def solve_stokes(prefix: str, options: Options) -> fem.Function:
    velocity_space = fem.functionspace(domain, ("Lagrange", 2, (2,)))
    pressure_space = fem.functionspace(domain, ("Lagrange", 1))
    u, v = ufl.TrialFunction(velocity_space), ufl.TestFunction(velocity_space)
    p, q = ufl.TrialFunction(pressure_space), ufl.TestFunction(pressure_space)
    a = [[inner(grad(u), grad(v)) * dx, -p * div(v) * dx], [-div(u) * q * dx, None]]
    rhs = [ufl.SpatialCoordinate(domain)[0] * v[1] * dx, ufl.ZeroBaseForm((q,))]
    bcs = fix_left_and_right(velocity_space)
    problem = LinearProblem(
        a, rhs, bcs=bcs, kind="nest", petsc_options_prefix=prefix, petsc_options=options
    )
    return problem.solve()[0]


options: Options = {"ksp_type": "advisor", "ksp_rtol": 1e-10, "ksp_error_if_not_converged": True}
pc_options: Options = {"ksp_type": "preonly", "pc_type": "advisor"}
lu_options: Options = {"ksp_type": "preonly", "pc_type": "lu", "pc_factor_mat_solver_type": "mumps"}
for solve in (solve_linear, solve_newton, solve_stokes):
    # Each solver has its own prefix, because an earlier one's options can stay in the database.
    expected = solve(f"{solve.__name__}_lu_", lu_options)
    for index, settings in enumerate((options, pc_options)):
        solution = solve(f"{solve.__name__}_{index}_", settings | {"advisor_summary": None})
        error = (solution.x.petsc_vec - expected.x.petsc_vec).norm() / expected.x.petsc_vec.norm()
        PETSc.Sys.Print(f"{solve.__name__}: relative difference {error:.1e}")
        assert error <= 1e-6
