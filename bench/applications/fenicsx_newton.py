#!/usr/bin/env python3
"""Solve a nonlinear FEniCSx 0.5 problem in steps, with Newton's method and one KSP.

Usage: fenicsx_newton.py torsion|melting CELLS_PER_SIDE STEP_COUNT
"""

import sys
from dataclasses import dataclass

import numpy as np
import ufl
from dolfinx import fem, mesh
from mpi4py import MPI
from petsc4py import PETSc
from ufl import dx, grad, inner

NEWTON_RTOL = 1e-6
MAX_NEWTON_ITERATIONS = 20


@dataclass
class NonlinearProblem:
    """`time` runs from 0 to 1, and `previous` holds the solution of the preceding step."""

    state: fem.Function
    previous: fem.Function
    time: fem.Constant
    residual: ufl.Form
    near_null_space: PETSc.NullSpace | None = None


def make_torsion(domain: mesh.Mesh) -> NonlinearProblem:
    """A neo-Hookean bar that is clamped at one end, and twisted by a growing body force."""
    space = fem.VectorFunctionSpace(domain, ("Lagrange", 1))
    displacement, time = fem.Function(space), fem.Constant(domain, 0.0)
    deformation = ufl.Identity(3) + grad(displacement)
    log_volume = ufl.ln(ufl.det(deformation))
    energy = (inner(deformation, deformation) - 3) / 2 - log_volume + log_volume**2
    position = ufl.SpatialCoordinate(domain) + displacement
    force = 0.4 * time * ufl.as_vector([0, 0.5 - position[2], position[1] - 0.5])
    test = ufl.TestFunction(space)
    residual = ufl.derivative(energy * dx, displacement, test) - inner(force, test) * dx
    owned_node_count = space.dofmap.index_map.size_local
    coordinates = space.tabulate_dof_coordinates()[:owned_node_count].flatten()
    modes = PETSc.NullSpace().createRigidBody(PETSc.Vec().createWithArray(coordinates, bsize=3))
    return NonlinearProblem(displacement, fem.Function(space), time, residual, modes)


def make_melting(domain: mesh.Mesh) -> NonlinearProblem:
    """Heat conduction around a moving source, with a conductivity that grows with temperature."""
    space = fem.FunctionSpace(domain, ("Lagrange", 1))
    temperature, previous = fem.Function(space), fem.Function(space)
    time, test = fem.Constant(domain, 0.0), ufl.TestFunction(space)
    offset = ufl.SpatialCoordinate(domain) - ufl.as_vector([0.3 + 1.5 * time, 0.5, 0.8])
    residual = (temperature - previous - 300 * ufl.exp(-60 * inner(offset, offset))) * test
    residual += (1 + temperature**2) * inner(grad(temperature), grad(test))
    return NonlinearProblem(temperature, previous, time, residual * dx)


def solve_steps(problem: NonlinearProblem, step_count: int) -> None:
    state, space = problem.state, problem.state.function_space
    fixed_dofs = fem.locate_dofs_geometrical(space, lambda x: x[0] < 1e-9)
    conditions = [fem.dirichletbc(fem.Function(space), fixed_dofs)]
    residual_form = fem.form(problem.residual)
    jacobian_form = fem.form(ufl.derivative(problem.residual, state))
    jacobian = fem.petsc.create_matrix(jacobian_form)
    if problem.near_null_space:
        jacobian.setNearNullSpace(problem.near_null_space)
    correction = jacobian.createVecRight()
    ksp = PETSc.KSP().create()
    ksp.setOperators(jacobian)
    ksp.setFromOptions()
    for step in range(step_count):
        problem.time.value = (step + 1) / step_count
        problem.previous.x.array[:] = state.x.array
        norms: list[float] = []
        for _ in range(MAX_NEWTON_ITERATIONS):
            residual = fem.petsc.assemble_vector(residual_form)
            residual.ghostUpdate(PETSc.InsertMode.ADD, PETSc.ScatterMode.REVERSE)
            fem.petsc.set_bc(residual, conditions)
            norms.append(residual.norm())
            if norms[-1] <= NEWTON_RTOL * norms[0]:
                break
            jacobian.zeroEntries()
            fem.petsc.assemble_matrix(jacobian, jacobian_form, bcs=conditions)
            jacobian.assemble()
            ksp.solve(residual, correction)
            state.vector.axpy(-1, correction)
            state.x.scatter_forward()
        else:
            sys.exit(f"Newton's method did not converge in step {step + 1}: {norms}")


def main() -> None:
    cell_count, step_count = map(int, sys.argv[2:4])
    corners = [np.zeros(3), np.array([2.0, 1.0, 1.0])]
    domain = mesh.create_box(MPI.COMM_WORLD, corners, [2 * cell_count, cell_count, cell_count])
    make_problem = {"torsion": make_torsion, "melting": make_melting}[sys.argv[1]]
    solve_steps(make_problem(domain), step_count)


if __name__ == "__main__":
    main()
