#!/usr/bin/env python3
"""Usage: fit.py TABLE

Prints the constants of lib/advise/rank_scaling.cpp, in the units of predict_rank_counts().
Only FITTED_SYSTEMS are used, so that the other systems can test the result.
"""

import csv
import math
import statistics
import sys
from typing import Any

FITTED_SYSTEMS = {"2d:180": 2, "3d:32": 3}
# The first substring that occurs in a candidate selects its constant.
FAMILIES = {
    "cg-jacobi": "kJacobi",
    "ssor": "kBlockJacobi",
    "bjacobi": "kBlockJacobi",
    "asm-lu": "kExactSchwarz",
    "asm": "kSchwarz",
    "boomeramg": "kBoomerAmg",
    "gamg": "kGamg",
    "advisor_grid": "kGrid",
    "mumps": "kMumps",
    "superlu-dist": "kSuperLuDist",
}


def get_family(row: dict[str, str]) -> str:
    return next(name for text, name in FAMILIES.items() if text in row["candidate"])


def normalise_row(row: dict[str, str]) -> dict[str, Any]:
    """Returns the counts of `row` over their units, and the regressors of iteration growth."""
    row_count, rank_count = float(row["rows"]), float(row["ranks"])
    dimension = FITTED_SYSTEMS[row["system"]]
    local_row_count = row_count / rank_count
    face = local_row_count ** (1 - 1 / dimension)
    family = get_family(row)
    levels = math.log(1 + row_count) / 10 if family in ("kBoomerAmg", "kGamg", "kGrid") else 1
    is_direct = family in ("kMumps", "kSuperLuDist")
    applications = 2 if row["candidate"].startswith("bcgs") else 1
    units = {
        "setup_messages": levels,
        "setup_bytes": face**2 if is_direct else face,
        "setup_reductions": levels,
        "iteration_messages": applications * levels,
        "iteration_bytes": row_count if is_direct else applications * face,
    }
    return {
        "counts": [float(row[name]) / unit for name, unit in units.items()],
        "reductions": float(row["iteration_reductions"]) - 2 - applications,
        "log2_ranks": math.log2(rank_count),
        "regressors": (
            math.log(rank_count),
            min(1, min(math.log2(rank_count), 2 * dimension) * face / local_row_count),
        ),
    }


def fit_count(samples: list[dict[str, Any]], index: int) -> str:
    exponent, intercept = statistics.linear_regression(
        [math.log(sample["log2_ranks"]) for sample in samples],
        [math.log(sample["counts"][index]) for sample in samples],
    )
    return f"{{{math.exp(intercept):.3g}, {exponent:z.2f}}}"


def fit_growth(pairs: list[tuple[list[float], float]]) -> str:
    """Solves non-negative least squares in two unknowns by coordinate descent."""
    weights = [0.0, 0.0]
    for step in range(2000):
        free, fixed = step % 2, 1 - step % 2
        numerator = sum(x[free] * (y - weights[fixed] * x[fixed]) for x, y in pairs)
        weights[free] = max(0.0, numerator / sum(x[free] ** 2 for x, _ in pairs))
    return f"{weights[0]:.3f}, {weights[1]:.2f}"


def print_constants(path: str) -> None:
    with open(path, encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["system"] in FITTED_SYSTEMS]
    iteration_counts = {
        (row["system"], row["candidate"], row["ranks"]): float(row["iterations"])
        for row in rows
        if row["converged"] == "1"
    }
    for family in dict.fromkeys(FAMILIES.values()):
        members = [row for row in rows if get_family(row) == family and row["ranks"] != "1"]
        samples = [normalise_row(row) for row in members]
        # Exact subdomain solves make one rank a direct method, so growth is relative to two.
        base_ranks = "2" if family == "kExactSchwarz" else "1"
        pairs = []
        for row, sample in zip(members, samples):
            base_count = iteration_counts.get((row["system"], row["candidate"], base_ranks))
            if base_count and row["converged"] == "1":
                base = normalise_row(row | {"ranks": base_ranks})["regressors"]
                change = [value - start for value, start in zip(sample["regressors"], base)]
                pairs.append((change, math.log(float(row["iterations"]) / base_count)))
        counts = ", ".join(fit_count(samples, index) for index in range(5))
        reductions = max(0, statistics.median(sample["reductions"] for sample in samples))
        print(
            f"constexpr ScalingFit {family}{{\n    {counts}, {reductions:.0f}, {fit_growth(pairs)}}};"
        )


if __name__ == "__main__":
    print_constants(sys.argv[1])
