import itertools
import json
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import scipy.sparse
import solver_advisor
from matrices import make_laplacian, make_petsc_matrix
from petsc4py import PETSc
from slepc4py import SLEPc


class PetscTest(unittest.TestCase):
    def test_reads_options_that_a_framework_deletes_before_the_solve(self) -> None:
        solver_advisor.register_petsc()
        solver_advisor.register_petsc()
        matrix = make_petsc_matrix(make_laplacian(30))
        x, b = matrix.createVecs()
        b.set(1)
        ksp = PETSc.KSP().create()
        ksp.setOperators(matrix)
        options = {"ksp_type": "preonly", "pc_type": "advisor", "advisor_config": "cg-jacobi"}
        for name, value in (options | {"pc_advisor_rtol": 1e-3}).items():
            PETSc.Options()[name] = value
        ksp.setFromOptions()
        for name in PETSc.Options().getAll():
            del PETSc.Options()[name]
        ksp.solve(b, x)
        self.assertTrue(1e-5 < (b - matrix * x).norm() / b.norm() <= 1e-3)

    def test_solve_ignores_petsc4pys_options_and_keeps_its_error_handler(self) -> None:
        PETSc.Options()["ksp_max_it"] = 0
        self.addCleanup(PETSc.Options().delValue, "ksp_max_it")
        self.assertLessEqual(solver_advisor.solve(make_laplacian(10), np.ones(100)).residual, 1e-8)
        with self.assertRaisesRegex(PETSc.Error, "unknown_type"):
            PETSc.KSP().create().setType("unknown_type")

    def test_follows_new_values_and_patterns_in_the_blocks_of_a_nest(self) -> None:
        solver_advisor.register_petsc()
        blocks = [make_petsc_matrix(make_laplacian(side)) for side in (12, 9)]
        nest = PETSc.Mat().createNest([[blocks[0], None], [None, blocks[1]]])
        x, b = nest.createVecs()
        b.set(1)
        ksp = PETSc.KSP().create()
        ksp.setOperators(nest)
        ksp.setType("preonly")
        ksp.getPC().setType("advisor")
        blocks[1].setOption(PETSc.Mat.Option.NEW_NONZERO_ALLOCATION_ERR, False)
        for row, column in ((0, 0), (1, 1), (0, 50)):
            blocks[1][row, column] = 7
            nest.assemble()
            ksp.solve(b, x)
            self.assertLess((b - nest * x).norm(), 1e-10 * b.norm())

    def test_rejects_another_petsc_library(self) -> None:
        # This library defines the function that identifies a PETSc.
        other_library = solver_advisor.get_plug_in_path().with_name("libother-petsc.so")
        with (
            mock.patch.object(PETSc, "__file__", str(other_library)),
            self.assertRaisesRegex(solver_advisor.PetscMismatchError, "PETSC_DIR"),
        ):
            solver_advisor.register_petsc()

    def test_run_keeps_the_results_of_a_program(self) -> None:
        program = [sys.executable, "-B", str(Path(__file__).with_name("unmodified_program.py"))]
        expected = json.loads(subprocess.check_output(program))
        run_command = [sys.executable, "-B", "-m", "solver_advisor", "run", "--"]
        first_line, summary = subprocess.check_output(run_command + program, text=True).split(
            "\n", 1
        )
        for name, values in json.loads(first_line).items():
            np.testing.assert_allclose(values, expected[name], rtol=1e-8, err_msg=name)
        for text in ("summary: pc with", "summary: ksp with", "the program needs the factors"):
            self.assertIn(text, summary)

    def test_shift_near_an_eigenvalue_gives_no_spurious_ones(self) -> None:
        solver_advisor.register_petsc()
        rows = make_laplacian(25) + scipy.sparse.diags(np.linspace(0, 0.1, 625))
        spectrum = np.linalg.eigvalsh(rows.toarray())
        for index, distance in itertools.product((0, 10), (1e-11, 1e-9, 1e-7, 1e-5)):
            eps = SLEPc.EPS().create()
            eps.setOperators(make_petsc_matrix(rows))
            eps.setProblemType(SLEPc.EPS.ProblemType.HEP)
            eps.setDimensions(3)
            eps.setTarget(spectrum[index] + distance)
            eps.getST().setType("sinvert")
            eps.getST().getKSP().setType("preonly")
            eps.getST().getKSP().getPC().setType("advisor")
            eps.solve()
            errors = [np.abs(spectrum - eps.getEigenvalue(k)).min() for k in range(3)]
            self.assertLess(max(errors), 1e-7, (index, distance))


if __name__ == "__main__":
    unittest.main()
