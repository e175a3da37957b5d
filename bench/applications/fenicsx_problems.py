#!/usr/bin/env python3
"""Assemble one FEniCSx 0.5 problem with random coefficients, and solve it with PETSc's options.

Usage: fenicsx_problems.py PROBLEM DIMENSION DEGREE CELLS_PER_SIDE SEED
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import ufl
from dolfinx import fem, mesh
from mpi4py import MPI
from petsc4py import PETSc
from ufl import curl, div, dot, dS, dx, grad, inner, sym


@dataclass
class ProblemSetup:
    """The mesh, the element degree and the source of random coefficients."""

    domain: mesh.Mesh
    degree: int
    random: np.random.Generator

    def draw_constant(self, min_exponent: float, max_exponent: float) -> ufl.core.expr.Expr:
        return fem.Constant(self.domain, 10 ** self.random.uniform(min_exponent, max_exponent))

    def draw_coefficient(self, max_decades: float) -> ufl.core.expr.Expr:
        """Return a cellwise coefficient, which is 1 outside a few spherical inclusions."""
        centres = self.random.uniform(0, 1, (12, 3, 1))
        centres[:, self.domain.topology.dim :] = 0
        contrast = 10 ** self.random.uniform(0, max_decades)
        coefficient = fem.Function(fem.FunctionSpace(self.domain, ("DG", 0)))
        coefficient.interpolate(
            lambda x: np.where(np.linalg.norm(x - centres, axis=1).min(axis=0) < 0.13, contrast, 1)
        )
        return coefficient

    def make_element(
        self, family: str, degree_offset: int = 0, is_vector: bool = False
    ) -> ufl.FiniteElementBase:
        element_type = ufl.VectorElement if is_vector else ufl.FiniteElement
        return element_type(family, self.domain.ufl_cell(), self.degree + degree_offset)

    def make_space(self, element: ufl.FiniteElementBase) -> fem.FunctionSpace:
        return fem.FunctionSpace(self.domain, element)

    def make_velocity(self) -> ufl.core.expr.Expr:
        x = ufl.SpatialCoordinate(self.domain)
        return ufl.as_vector([1 + x[1], 0.5 - x[0], 0.3][: len(x)])

    def make_conditions(
        self, space: fem.FunctionSpace, is_one_side: bool
    ) -> list[fem.DirichletBCMetaClass]:
        """Set the first field of `space` to zero at x = 0, and unless `is_one_side` at y = 0."""
        dimension = self.domain.topology.dim - 1
        facets = mesh.locate_entities_boundary(
            self.domain, dimension, lambda x: (x[0] < 1e-9) | ((x[1] < 1e-9) & (not is_one_side))
        )
        if not isinstance(space.ufl_element(), ufl.VectorElement) and space.num_sub_spaces > 0:
            field_space = space.sub(0).collapse()[0]
            dofs = fem.locate_dofs_topological((space.sub(0), field_space), dimension, facets)
            return [fem.dirichletbc(fem.Function(field_space), dofs, space.sub(0))]
        dofs = fem.locate_dofs_topological(space, dimension, facets)
        return [fem.dirichletbc(fem.Function(space), dofs)]


def assemble_matrix(form: ufl.Form, conditions: list[fem.DirichletBCMetaClass]) -> PETSc.Mat:
    matrix = fem.petsc.assemble_matrix(fem.form(form), bcs=conditions)
    matrix.assemble()
    return matrix


def assemble_diffusion(setup: ProblemSetup) -> PETSc.Mat:
    space = setup.make_space(setup.make_element("Lagrange"))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    form = setup.draw_coefficient(5) * inner(grad(u), grad(v))
    form += setup.draw_constant(-2, 2) * u.dx(1) * v.dx(1)
    return assemble_matrix(form * dx, setup.make_conditions(space, False))


def assemble_transport(setup: ProblemSetup) -> PETSc.Mat:
    space = setup.make_space(setup.make_element("Lagrange"))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    velocity = setup.make_velocity()
    upwind_test = v + 0.3 * ufl.CellDiameter(setup.domain) * dot(velocity, grad(v))
    form = setup.draw_constant(-4, -1) * inner(grad(u), grad(v))
    form += dot(velocity, grad(u)) * upwind_test
    return assemble_matrix(form * dx, setup.make_conditions(space, False))


def assemble_helmholtz(setup: ProblemSetup) -> PETSc.Mat:
    space = setup.make_space(setup.make_element("Lagrange"))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    form = inner(grad(u), grad(v)) - setup.draw_constant(1.3, 3) * u * v
    return assemble_matrix(form * dx, setup.make_conditions(space, True))


def assemble_interior_penalty(setup: ProblemSetup) -> PETSc.Mat:
    space = setup.make_space(setup.make_element("DG"))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    normal = ufl.FacetNormal(setup.domain)
    penalty = setup.draw_constant(1.3, 2) * setup.degree**2 / ufl.CellDiameter(setup.domain)
    u_jump, v_jump = ufl.jump(u, normal), ufl.jump(v, normal)
    facet_terms = ufl.avg(penalty) * dot(u_jump, v_jump)
    facet_terms -= dot(ufl.avg(grad(u)), v_jump) + dot(u_jump, ufl.avg(grad(v)))
    form = inner(grad(u), grad(v)) * dx + facet_terms * dS + penalty * u * v * ufl.ds
    return assemble_matrix(form, [])


def assemble_elasticity(setup: ProblemSetup) -> PETSc.Mat:
    space = setup.make_space(setup.make_element("Lagrange", is_vector=True))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    form = 2 * inner(sym(grad(u)), sym(grad(v))) + setup.draw_constant(0, 1.3) * div(u) * div(v)
    matrix = assemble_matrix(
        setup.draw_coefficient(2) * form * dx, setup.make_conditions(space, True)
    )
    dimension = setup.domain.topology.dim
    coordinates = space.tabulate_dof_coordinates()[:, :dimension].flatten()
    vector = PETSc.Vec().createWithArray(coordinates, bsize=dimension)
    matrix.setNearNullSpace(PETSc.NullSpace().createRigidBody(vector))
    return matrix


def assemble_maxwell(setup: ProblemSetup) -> PETSc.Mat:
    space = setup.make_space(setup.make_element("N1curl"))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    form = inner(curl(u), curl(v)) / setup.draw_coefficient(3)
    form += setup.draw_constant(-1, 4) * inner(u, v)
    return assemble_matrix(form * dx, setup.make_conditions(space, False))


def assemble_flow(setup: ProblemSetup, has_inertia: bool) -> PETSc.Mat:
    velocity_element = setup.make_element("Lagrange", is_vector=True)
    space = setup.make_space(velocity_element * setup.make_element("Lagrange", -1))
    (u, p), (v, q) = ufl.TrialFunctions(space), ufl.TestFunctions(space)
    form = inner(grad(u), grad(v)) * setup.draw_coefficient(0 if has_inertia else 2)
    if has_inertia:
        form += setup.draw_constant(0.5, 2.3) * inner(grad(u) * setup.make_velocity(), v)
        form += setup.draw_constant(0, 5) * inner(u, v)
    form -= p * div(v) + q * div(u)
    return assemble_matrix(form * dx, setup.make_conditions(space, False))


def assemble_darcy(setup: ProblemSetup) -> PETSc.Mat:
    space = setup.make_space(setup.make_element("RT") * setup.make_element("DG", -1))
    (u, p), (v, q) = ufl.TrialFunctions(space), ufl.TestFunctions(space)
    form = setup.draw_coefficient(4) * inner(u, v) + p * div(v) + q * div(u)
    return assemble_matrix(form * dx, setup.make_conditions(space, True))


def assemble_cahn_hilliard(setup: ProblemSetup) -> PETSc.Mat:
    space = setup.make_space(setup.make_element("Lagrange") * setup.make_element("Lagrange"))
    (c, mu), (v, q) = ufl.TrialFunctions(space), ufl.TestFunctions(space)
    form = c * v + setup.draw_constant(-6, -4) * inner(grad(mu), grad(v)) + mu * q
    form += setup.draw_constant(0, 2) * c * q
    form -= setup.draw_constant(-2, -1) * inner(grad(c), grad(q))
    return assemble_matrix(form * dx, [])


PROBLEMS: dict[str, Callable[[ProblemSetup], PETSc.Mat]] = {
    "diffusion": assemble_diffusion,
    "transport": assemble_transport,
    "helmholtz": assemble_helmholtz,
    "penalty": assemble_interior_penalty,
    "elasticity": assemble_elasticity,
    "maxwell": assemble_maxwell,
    "stokes": lambda setup: assemble_flow(setup, False),
    "oseen": lambda setup: assemble_flow(setup, True),
    "darcy": assemble_darcy,
    "cahn-hilliard": assemble_cahn_hilliard,
}


def main() -> None:
    dimension, degree, cell_count, seed = map(int, sys.argv[2:6])
    random = np.random.default_rng(seed)
    lengths = np.array([random.uniform(1, 3), *np.ones(dimension - 1)])
    cell_counts = np.rint(lengths * cell_count / lengths.prod() ** (1 / dimension)).astype(int)
    create_mesh = mesh.create_box if dimension == 3 else mesh.create_rectangle
    domain = create_mesh(MPI.COMM_WORLD, [np.zeros(dimension), lengths], cell_counts.tolist())
    matrix = PROBLEMS[sys.argv[1]](ProblemSetup(domain, degree, random))
    solution, rhs = matrix.createVecs()
    rhs.array[:] = random.uniform(0, 1, rhs.local_size)
    ksp = PETSc.KSP().create()
    ksp.setOperators(matrix)
    ksp.setFromOptions()
    ksp.solve(rhs, solution)


if __name__ == "__main__":
    main()
