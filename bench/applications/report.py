"""Summarise the measurements as a Markdown table."""

from dataclasses import dataclass, field
from statistics import fmean, geometric_mean

from measurement import Measurement, Solver


@dataclass
class Series:
    """The repeated runs of one solver on one application."""

    solver: Solver
    runs: list[Measurement] = field(default_factory=list)

    def get_error(self) -> str:
        return next((run.error for run in self.runs if run.error), "")

    def get_fastest_run(self) -> Measurement | None:
        """Return None unless every run is valid."""
        if self.get_error():
            return None
        return min(self.runs, key=lambda run: run.seconds, default=None)


@dataclass
class Comparison:
    """All series of one application."""

    name: str
    recipes: list[Series]
    advisor: Series | None
    baseline: Series | None

    def find_best_recipe(self) -> Series | None:
        timed = [(run.seconds, series) for series in self.recipes if (run := get_run(series))]
        return min(timed, key=lambda pair: pair[0])[1] if timed else None


def get_run(series: Series | None) -> Measurement | None:
    return series.get_fastest_run() if series else None


def format_time(series: Series | None) -> str:
    if not series:
        return ""
    run = series.get_fastest_run()
    return f"{run.seconds:.3f} s" if run else series.get_error()


def compute_ratios(comparison: Comparison) -> dict[str, float]:
    advisor = get_run(comparison.advisor)
    ratios = {}
    if advisor and (recipe := get_run(comparison.find_best_recipe())):
        ratios["time ratio"] = advisor.seconds / recipe.seconds
        ratios["memory ratio"] = advisor.peak_bytes / recipe.peak_bytes
    if advisor and (baseline := get_run(comparison.baseline)):
        ratios["speedup over baseline"] = baseline.seconds / advisor.seconds
    return ratios


def format_cells(comparison: Comparison) -> dict[str, str]:
    best_recipe = comparison.find_best_recipe()
    advisor = get_run(comparison.advisor)
    any_run = advisor or get_run(best_recipe)
    ratios = {name: f"{ratio:.2f}" for name, ratio in compute_ratios(comparison).items()}
    recipe_cell = "none is valid" if comparison.recipes else ""
    if best_recipe:
        recipe_cell = f"{format_time(best_recipe)} ({best_recipe.solver.label})"
    return {
        "application": comparison.name,
        "rows": f"{any_run.row_count:,}" if any_run else "",
        "advisor": format_time(comparison.advisor),
        "µs per row": f"{1e6 * advisor.seconds / advisor.row_count:.2f}" if advisor else "",
        "fastest recipe": recipe_cell,
        "time ratio": ratios.get("time ratio", ""),
        "memory ratio": ratios.get("memory ratio", ""),
        "baseline": format_time(comparison.baseline),
        "speedup over baseline": ratios.get("speedup over baseline", ""),
        "configuration": advisor.configuration if advisor else "",
    }


def format_table(comparisons: list[Comparison]) -> list[str]:
    rows = [format_cells(comparison) for comparison in comparisons]
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    alignments = ["---" if name in ("application", "configuration") else "--:" for name in columns]
    lines = [columns, alignments, *([row[column] for column in columns] for row in rows)]
    return [f"| {' | '.join(cells)} |" for cells in lines]


def summarize_ratios(comparisons: list[Comparison]) -> list[str]:
    lines = []
    all_ratios = [(compute_ratios(comparison), comparison.name) for comparison in comparisons]
    selectors = {"time ratio": max, "memory ratio": max, "speedup over baseline": min}
    for column, select_worst in selectors.items():
        if pairs := [(ratios[column], name) for ratios, name in all_ratios if column in ratios]:
            worst_ratio, worst_name = select_worst(pairs)
            lines.append(
                f"- {column.capitalize()}, on {len(pairs)} of {len(comparisons)} applications: "
                f"geometric mean {geometric_mean(ratio for ratio, _ in pairs):.2f}, "
                f"worst {worst_ratio:.2f} ({worst_name})."
            )
    return lines


def summarize_repeat_error(comparisons: list[Comparison]) -> str:
    spreads = [
        max(run.seconds for run in series.runs) / fastest_run.seconds - 1
        for comparison in comparisons
        for series in (comparison.advisor, comparison.baseline, comparison.find_best_recipe())
        if series and len(series.runs) > 1 and (fastest_run := series.get_fastest_run())
    ]
    if not spreads:
        return "- Repeat error: not measured."
    return (
        "- Repeat error (slowest run over fastest, minus 1): "
        f"mean {fmean(spreads):.1%}, worst {max(spreads):.1%}."
    )


def format_report(comparisons: list[Comparison]) -> str:
    summary = [*summarize_ratios(comparisons), summarize_repeat_error(comparisons)]
    return "\n".join([*format_table(comparisons), "", *summary])
