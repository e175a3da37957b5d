import multiprocessing
import pickle
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import solver_advisor
from matrices import make_laplacian


def compute_error(side: int) -> float:
    matrix = make_laplacian(side, convection=0.2)
    return np.abs(solver_advisor.solve(matrix, matrix @ np.ones(side**2), rtol=1e-11).x - 1).max()


class SolveTest(unittest.TestCase):
    def setUp(self) -> None:
        self.matrix = make_laplacian(40, convection=0.3)
        self.rhs = np.random.default_rng(1).random(1600)

    def assert_solves(self, matrix: object, x: np.ndarray, rhs: np.ndarray) -> None:
        self.assertEqual(x.shape, rhs.shape)
        self.assertLessEqual(np.linalg.norm(rhs - matrix @ x), 1e-8 * np.linalg.norm(rhs))

    def test_reports_the_true_residual_and_the_configuration(self) -> None:
        for name in ("csr", "csc", "coo"):
            matrix = self.matrix.asformat(name)
            result = solver_advisor.solve(matrix, self.rhs, rtol=1e-4, config="bcgs-jacobi")
            residual = np.linalg.norm(self.rhs - matrix @ result.x) / np.linalg.norm(self.rhs)
            self.assertAlmostEqual(result.residual, residual, delta=1e-12)
            self.assertTrue(1e-7 < residual <= 1e-4)
            self.assertEqual(result.configuration, "bcgs-jacobi")

    def test_accepts_columns_strides_and_lists(self) -> None:
        columns = np.random.default_rng(2).random((1600, 3))
        for rhs in (columns, columns[:, 1], columns[:, :1], list(range(1600))):
            self.assert_solves(self.matrix, solver_advisor.solve(self.matrix, rhs).x, np.array(rhs))

    def test_starts_from_a_guess_without_changing_it(self) -> None:
        x0 = solver_advisor.solve(self.matrix, self.rhs, rtol=1e-10).x
        saved_x0 = x0.copy()
        self.assertEqual(solver_advisor.solve(self.matrix, self.rhs, x0=x0).iterations, 0)
        solver_advisor.solve(self.matrix, 2 * self.rhs, x0=x0)
        np.testing.assert_array_equal(x0, saved_x0)

    def test_follows_a_sequence_only_through_its_methods(self) -> None:
        solver = solver_advisor.Solver(self.matrix, memory_limit=None)
        original = self.matrix.copy()
        self.matrix.data *= 3
        self.assert_solves(original, solver.solve(self.rhs).x, self.rhs)
        solver.update_values(self.matrix.data)
        self.assert_solves(self.matrix, solver.solve(self.rhs).x, self.rhs)
        for matrix in (original.T, make_laplacian(9).tocoo()):
            solver.set_matrix(matrix)
            rhs = self.rhs[: matrix.shape[0]]
            self.assert_solves(matrix, solver.solve(rhs).x, rhs)
        with self.assertRaisesRegex(ValueError, "`values` has no defined order"):
            solver.update_values(matrix.data)

    def test_raises_with_the_best_iterate(self) -> None:
        with self.assertRaisesRegex(solver_advisor.ConvergenceError, "after 3 iter") as context:
            solver_advisor.solve(self.matrix, self.rhs, max_iterations=3, config="bcgs-jacobi")
        self.assertEqual(pickle.loads(pickle.dumps(context.exception)).result.iterations, 3)

    def test_warns_if_rounding_limits_the_residual(self) -> None:
        with self.assertWarns(solver_advisor.AccuracyWarning):
            result = solver_advisor.solve(self.matrix, self.rhs, rtol=1e-18)
        self.assertLess(result.residual, 1e-12)

    def test_works_in_threads_and_in_forked_and_new_processes(self) -> None:
        sides = [20, 30, 40, 50]
        with ThreadPoolExecutor(4) as threads:
            self.assertLess(max(threads.map(compute_error, 5 * sides)), 1e-8)
        for start_method in ("fork", "spawn"):
            with multiprocessing.get_context(start_method).Pool(2) as processes:
                self.assertLess(max(processes.map(compute_error, sides)), 1e-8)

    def test_forks_and_exits_while_a_daemon_thread_solves(self) -> None:
        program = """
import multiprocessing, threading, time
from solve_test import compute_error
def solve_forever():
    while True: compute_error(100)
compute_error(5)
threading.Thread(target=solve_forever, daemon=True).start()
time.sleep(0.1)
with multiprocessing.get_context("fork").Pool(2) as processes:
    assert max(processes.map(compute_error, [10, 20])) < 1e-8
"""
        command = [sys.executable, "-B", "-W", "ignore", "-c", program]
        subprocess.run(command, cwd=Path(__file__).parent, check=True, timeout=120)

    def test_names_the_invalid_parameter(self) -> None:
        for arguments, error, text in [
            ({"rhs": np.ones(5)}, ValueError, r"`rhs` has the shape \(5,\)"),
            ({"rhs": 1.0}, ValueError, "`rhs` has the shape"),
            ({"rhs": 1j * self.rhs}, TypeError, "`rhs` has the dtype complex128"),
            ({"rhs": self.matrix}, TypeError, "`rhs` .* dense"),
            ({"rhs": np.full(1600, np.inf)}, ValueError, "`rhs` has the value inf"),
            ({"x0": np.ones((1600, 2))}, ValueError, "`x0` has the shape"),
            ({"x0": np.full(1600, np.nan)}, ValueError, "`x0` has the value nan"),
            ({"rtol": -1}, ValueError, "`rtol` is -1"),
            ({"rtol": "tight"}, TypeError, "`rtol`"),
            ({"max_iterations": 1.5}, TypeError, "`max_iterations`"),
            ({"tol": 1e-3}, ValueError, "no option `tol`"),
            ({"memory_limit": "large"}, ValueError, "`memory_limit`"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                solver_advisor.solve(self.matrix, **({"rhs": self.rhs} | arguments))


if __name__ == "__main__":
    unittest.main()
