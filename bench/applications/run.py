#!/usr/bin/env python3
"""Time unmodified PETSc programs with -ksp_type advisor and with their reference recipes.

The table's tab-separated columns are name, sources, prefix, rtol, arguments and recipe. Rows with
the same name are alternative recipes, and the recipe may be empty. The sources are C, C++ or
Fortran files, a Python script, or a program in PATH. The recipe's options take the prefix.

An interrupted benchmark resumes from WORK_DIRECTORY/results.jsonl; delete that file to measure
again. The exit status is 1 if an advisor run, or every recipe of an application, was rejected, and
2 for invalid input.
"""

import argparse
import re
import sys
from pathlib import Path

from application_table import Application, InputError, read_applications
from measurement import Measurement, Runner, Solver
from programs import ProgramBuilder
from report import Comparison, Series, format_report, get_run

# A recipe whose solver time exceeds the best recipe's by this factor is not repeated.
SLOW_RECIPE_FACTOR = 1.5


def compute_recipe_timeout(best_run: Measurement) -> float:
    """Allow three times the best solver time, and a margin for noise in the rest of the program."""
    return 1.25 * best_run.program_seconds + 2 * best_run.seconds + 1


def describe_run(run: Measurement) -> str:
    return run.error or (
        f"{run.seconds:.3f} s of {run.program_seconds:.1f} s, {run.solve_count} solves, "
        f"{run.iteration_count} iterations, residual {run.residual:.1e} {run.configuration}"
    )


def compare_solvers(
    application: Application, command: list[str], runner: Runner, options: argparse.Namespace
) -> Comparison:
    recipes = [
        Series(Solver(f"recipe {number}", recipe))
        for number, recipe in enumerate(application.recipes, start=1)
    ]
    advisor, baseline = (
        Series(Solver(label, f"-ksp_type advisor {extra}".strip(), plug_in.resolve()))
        if plug_in
        else None
        for label, plug_in, extra in (
            ("advisor", options.plug_in, options.advisor_options),
            ("baseline", options.baseline, options.baseline_options),
        )
    )
    if advisor:
        for repeat_index in range(-options.training_runs, 0):
            runner.measure_solver(
                application, command, advisor.solver, repeat_index, options.timeout
            )
    comparison = Comparison(application.name, recipes, advisor, baseline)
    # Each repeat runs every solver once, so that a drift in the machine's speed affects them all.
    for repeat_index in range(options.repeats):
        for series in filter(None, [*recipes, advisor, baseline]):
            if series.get_error():
                continue
            timeout_seconds = options.timeout
            best_run = get_run(comparison.find_best_recipe())
            if best_run and not series.solver.plug_in:
                own_run = series.get_fastest_run()
                if not own_run:
                    timeout_seconds = min(timeout_seconds, compute_recipe_timeout(best_run))
                elif own_run.seconds > SLOW_RECIPE_FACTOR * best_run.seconds:
                    continue
            run = runner.measure_solver(
                application, command, series.solver, repeat_index, timeout_seconds
            )
            series.runs.append(run)
            print(
                f"{application.name}, {series.solver.label}: {describe_run(run)}", file=sys.stderr
            )
    return comparison


def has_failed(comparison: Comparison) -> bool:
    if comparison.recipes and not comparison.find_best_recipe():
        return True
    return bool(comparison.advisor and comparison.advisor.get_error())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", type=Path, help="the table of applications")
    parser.add_argument("work_directory", type=Path, help="receives programs, logs and results")
    parser.add_argument(
        "--plug-in", type=Path, help="libsolver_advisor_petsc.so; without it, only recipes run"
    )
    parser.add_argument("--baseline", type=Path, help="a second plug-in, such as an older release")
    for name in ("advisor", "baseline"):
        parser.add_argument(f"--{name}-options", default="", help=f"added to each {name} run")
    parser.add_argument(
        "--training-runs",
        type=int,
        default=0,
        help="advisor runs that do not count, to fill an -advisor_cache (default: %(default)s)",
    )
    parser.add_argument(
        "--source-directory",
        type=Path,
        action="append",
        default=[],
        help="searched after the table's directory, such as the src directory of PETSc's examples",
    )
    parser.add_argument("--ranks", type=int, default=1, help="MPI ranks (default: %(default)s)")
    parser.add_argument(
        "--repeats", type=int, default=3, help="the fastest run counts (default: %(default)s)"
    )
    parser.add_argument("--filter", default="", help="a regular expression to search for in names")
    parser.add_argument(
        "--timeout", type=float, default=120, help="seconds per run (default: %(default)s)"
    )
    parser.add_argument("--python", default=sys.executable, help="the interpreter of .py sources")
    options = parser.parse_args()
    for name in ("ranks", "repeats", "timeout"):
        if not getattr(options, name) > 0:
            parser.error(f"--{name} must be positive, but is {getattr(options, name)}")
    for path in (options.plug_in, options.baseline):
        if path and not path.is_file():
            parser.error(f"plug-in {path} is not a file")
    return options


def run_benchmark(options: argparse.Namespace) -> list[Comparison]:
    applications = [
        application
        for application in read_applications(options.table)
        if re.search(options.filter, application.name)
    ]
    if not applications:
        raise InputError(f"{options.table} has no name that matches --filter {options.filter!r}")
    work_directory = options.work_directory.resolve()
    source_directories = [options.table.parent, *options.source_directory]
    builder = ProgramBuilder(source_directories, work_directory / "bin", options.python)
    commands = [builder.build_command(application.sources) for application in applications]
    runner = Runner(work_directory, builder.build_timer(), options.ranks)
    return [
        compare_solvers(application, command, runner, options)
        for application, command in zip(applications, commands)
    ]


def main() -> int:
    try:
        comparisons = run_benchmark(parse_options())
    except (InputError, OSError, re.error) as error:
        print(f"{Path(__file__).name}: {error}", file=sys.stderr)
        return 2
    print(format_report(comparisons))
    return int(any(map(has_failed, comparisons)))


if __name__ == "__main__":
    sys.exit(main())
