#!/usr/bin/env python3
"""Time solver_advisor.solve() against SciPy's spsolve() and PyAMG on captured systems.

Each solver gets the CSR matrix and the right-hand side, and PyAMG also whether to use CG. It runs
in a new process, after a small solve that loads its libraries. Runs are interleaved, and the
fastest counts. A run fails if its relative residual exceeds 10 times the tolerance, or if it
exceeds the timeout.
"""

import argparse
import math
import multiprocessing
import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyamg
import scipy.sparse.linalg
import solver_advisor
from scipy.sparse import csr_matrix

RTOL = 1e-8

Solve = Callable[[csr_matrix, np.ndarray, bool], np.ndarray]


def read_system(path: Path) -> tuple[csr_matrix, np.ndarray]:
    """Read the first matrix and vector of a PETSc binary file with 32-bit indices."""
    with path.open("rb") as file:
        _, row_count, column_count, entry_count = np.fromfile(file, ">i4", 4)
        offsets = np.concatenate(([0], np.fromfile(file, ">i4", row_count).cumsum()))
        indices = np.fromfile(file, ">i4", entry_count).astype(np.int32)
        values = np.fromfile(file, ">f8", entry_count).astype(float)
        rhs = np.fromfile(file, ">f8", row_count, offset=8).astype(float)
    return csr_matrix((values, indices, offsets), shape=(row_count, column_count)), rhs


def make_pyamg_solver(build_hierarchy: Callable[[csr_matrix], pyamg.MultilevelSolver]) -> Solve:
    def solve(matrix: csr_matrix, rhs: np.ndarray, is_symmetric: bool) -> np.ndarray:
        method = "cg" if is_symmetric else "bicgstab"
        return build_hierarchy(matrix).solve(rhs, tol=RTOL, accel=method, maxiter=500)

    return solve


SOLVERS: dict[str, Solve] = {
    "advisor": lambda matrix, rhs, _: solver_advisor.solve(matrix, rhs, rtol=RTOL).x,
    "spsolve": lambda matrix, rhs, _: scipy.sparse.linalg.spsolve(matrix, rhs),
    "aggregation": make_pyamg_solver(pyamg.smoothed_aggregation_solver),
    "classical": make_pyamg_solver(pyamg.ruge_stuben_solver),
}


def time_solver(name: str, path: Path) -> float:
    warnings.simplefilter("ignore")
    matrix, rhs = read_system(path)
    SOLVERS[name](pyamg.gallery.poisson((8, 8), format="csr"), np.ones(64), True)
    is_symmetric = abs(matrix - matrix.T).max() <= 1e-12 * abs(matrix).max()
    start = time.perf_counter()
    try:
        x = SOLVERS[name](matrix, rhs, is_symmetric)
    except (ArithmeticError, RuntimeError, ValueError):
        return math.inf
    seconds = time.perf_counter() - start
    is_solved = np.linalg.norm(rhs - matrix @ x) <= 10 * RTOL * np.linalg.norm(rhs)
    return seconds if is_solved else math.inf


def time_in_process(name: str, path: Path, timeout_seconds: float) -> float:
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(time_solver, (name, path)).get(timeout_seconds)
        except multiprocessing.TimeoutError:
            return math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", type=Path, nargs="+", help="files from capture.py")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=60, help="seconds per run")
    arguments = parser.parse_args()
    speedups: dict[str, list[float]] = {"spsolve": [], "PyAMG": []}
    spreads = []
    print("| system | rows | advisor | spsolve | the faster PyAMG solver |\n|---|--:|--:|--:|--:|")
    for path in arguments.systems:
        runs: dict[str, list[float]] = {name: [] for name in SOLVERS}
        for _ in range(arguments.repeats):
            for name, times in runs.items():
                if math.inf not in times:
                    times.append(time_in_process(name, path, arguments.timeout))
        spreads += [max(times) / min(times) for times in runs.values() if math.inf not in times]
        best = {name: min(times) for name, times in runs.items()}
        best["PyAMG"] = min(best["aggregation"], best["classical"])
        cells = [
            f"{best[name]:.3g} s" if best[name] < math.inf else "fails"
            for name in ("advisor", *speedups)
        ]
        row_count = len(read_system(path)[1])
        print(f"| {path.stem} | {row_count:,} | {' | '.join(cells)} |", flush=True)
        for name, ratios in speedups.items():
            if best[name] < math.inf and best["spsolve"] > 0.1:
                ratios.append(best[name] / best["advisor"])
    for name, ratios in speedups.items():
        mean = statistics.geometric_mean(ratios) if all(ratios) else 0
        print(f"Speedup over {name} on the {len(ratios)} systems that it solves: {mean:.2f}")
    print(f"Slowest over fastest run: {statistics.geometric_mean(spreads):.2f}")


if __name__ == "__main__":
    main()
