#!/usr/bin/env python3
"""Run the test blocks of PETSc's KSP, SNES, TS and TAO tutorials with and without the advisor.

Each block has two variants: "added" appends -ksp_type advisor to its options, and "replaced" first
removes its linear solver options. The baseline is the same command without the advisor. The exit
status is 1 if an advisor run fails where its baseline succeeds, and 2 if nothing was compared.
"""

import argparse
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from tutorial_blocks import Block, find_blocks
from tutorial_runs import MAX_RANK_COUNT, Result, Workspace, find_installation

BASELINE_TIMEOUT_SECONDS = 10
# An advisor run's timeout is the minimum plus the factor times the duration of its baseline.
ADVISOR_TIMEOUT_MINIMUM_SECONDS = 20
ADVISOR_TIMEOUT_FACTOR = 10
# PETSc's error codes become the exit status.
PETSC_ERR_SUP = 56
PETSC_ERR_PLIB = 77
PETSC_ERR_NOT_CONVERGED = 91

COMMON_OPTIONS = (
    "-ksp_converged_reason",
    "-snes_converged_reason",
    "-tao_converged_reason",
    # TS has no option that prints its converged reason. This option makes divergence an error.
    "-ts_error_if_step_fails",
    "-nox",
    "-nox_warning",
)
# If every KSP of a run has a prefix, the KSPs with these prefixes get the type advisor. TAO's
# trust-region methods are omitted, since they require a KSP type that accepts a radius.
NESTED_PREFIXES = ("npc_", "sub_0_", "sub_1_", "fas_coarse_", "npc_fas_coarse_", "tao_nls_")
OPTION_NAME = re.compile(r"-[A-Za-z]")
LINEAR_SOLVER_OPTION = re.compile(
    r"-(ksp|pc|mg|fieldsplit|sub(?!_(\d+_)?snes)|redundant|telescope|fetidp)_"
)
PROBLEM_OPTION = re.compile(
    r"-ksp_(rtol|atol|divtol|max_it|error_if_not_converged|initial_guess_nonzero)"
)

# After a diverged linear solve, SNES either fails or misreports a zero step as convergence.
PREMATURE_REASONS = frozenset(
    {"Nonlinear solve: DIVERGED_LINEAR_SOLVE", "Nonlinear solve: CONVERGED_SNORM_RELATIVE"}
)

# These blocks are regression tests, so they run regardless of --blocks-per-tutorial.
REGRESSION_BLOCKS = re.compile(
    r"""ksp/ksp/tutorials/(ex34_hyprestruct | ex55_hypre_device | network/ex2_3)
      | snes/tutorials/(ex5_(2|4|5_aspin) | ex16_3 | ex17_ge_q1_gdsw | ex48_2 | ex59_.*)
      | snes/tutorials/ex19_(14 | aspin | composite.*)
      | snes/tutorials/(ex62_3d_q(2_q1|1_p0)_conv | ex69_q(2p1bddc_benign_card|1p0_conv))
      | tao/bound/tutorials/jbearing2_4
      | ts/tutorials/(ex26_3 | ex74_.*)
      | tao/complementarity/tutorials/blackscholes_5""",
    re.VERBOSE,
)
DEFAULT_RTOL = 1e-5


@dataclass(frozen=True)
class Case:
    """One variant of a block; `arguments` are those of the baseline."""

    block: Block
    variant: str
    arguments: tuple[str, ...]


def remove_solver_options(arguments: tuple[str, ...]) -> tuple[str, ...]:
    remaining_arguments = []
    is_removed = False
    for argument in arguments:
        if OPTION_NAME.match(argument):
            is_removed = bool(LINEAR_SOLVER_OPTION.match(argument)) and not PROBLEM_OPTION.match(
                argument
            )
        if not is_removed:
            remaining_arguments.append(argument)
    return tuple(remaining_arguments)


def sample_blocks(blocks: list[Block], block_count: int) -> list[Block]:
    """Select `block_count` evenly spaced blocks (0 for all), and the regression blocks."""
    if not 0 < block_count < len(blocks):
        return blocks
    indices = {index * len(blocks) // block_count for index in range(block_count)}
    return [
        block
        for index, block in enumerate(blocks)
        if index in indices or REGRESSION_BLOCKS.fullmatch(block.name)
    ]


def create_cases(blocks: list[Block]) -> list[Case]:
    """Create both variants of one tutorial's blocks, without duplicate command lines."""
    cases: dict[tuple[int, tuple[str, ...]], Case] = {}
    for block in blocks:
        variants = {"added": block.arguments, "replaced": remove_solver_options(block.arguments)}
        for variant, arguments in variants.items():
            key = (min(block.rank_count, MAX_RANK_COUNT), arguments)
            cases.setdefault(key, Case(block, variant, arguments))
    return list(cases.values())


def describe_failure(baseline: Result, result: Result) -> str | None:
    """Return why `result` is worse than the successful `baseline`, or None if it is not."""
    if result.exit_status is None:
        return f"timeout after {result.seconds:.0f} s; the baseline took {baseline.seconds:.1f} s"
    if result.exit_status != 0:
        return f"exit status {result.exit_status}: {result.error_message}"
    if result.diverged_reasons and not baseline.diverged_reasons:
        return ", ".join(result.diverged_reasons)
    # Many baselines stop at a small -snes_max_it by design. An advisor run still fails if it stops
    # earlier because of a diverged linear solve.
    if (
        baseline.outermost_reasons == ["Nonlinear solve: DIVERGED_MAX_IT"]
        and result.has_diverged_linear_solve
        and not baseline.has_diverged_linear_solve
        and not PREMATURE_REASONS.isdisjoint(result.outermost_reasons)
    ):
        return ", ".join(result.outermost_reasons) + " after a diverged linear solve"
    return None


def run_baseline(case: Case, workspace: Workspace, options: list[str]) -> Result:
    """Run `case` without the advisor; if that is unsupported, run its block as written.

    PETSc's default preconditioner does not support every matrix type, but the advisor has to.
    """
    result = workspace.run_cached(case.block, [*case.arguments, *options], BASELINE_TIMEOUT_SECONDS)
    if result.exit_status != PETSC_ERR_SUP:
        return result
    arguments = [*case.block.arguments, *options]
    return workspace.run_cached(case.block, arguments, BASELINE_TIMEOUT_SECONDS)


def requires_ksp_type(case: Case, workspace: Workspace, exit_status: int | None) -> bool:
    """Whether PETSc's general-purpose KSP types end with the advisor's `exit_status` too.

    For example, ksp ex79 asserts that PCApply() is never called, and the fetidp blocks of ksp ex71
    have options for no other preconditioner than the one inside KSPFETIDP.
    """
    return exit_status in (PETSC_ERR_PLIB, PETSC_ERR_NOT_CONVERGED) and all(
        run_baseline(case, workspace, [*COMMON_OPTIONS, "-ksp_type", ksp_type]).exit_status
        == exit_status
        for ksp_type in ("gmres", "fgmres")
    )


def fails_at_half_tolerance(
    case: Case, workspace: Workspace, options: list[str], baseline: Result
) -> bool:
    """Whether the baseline also fails when -ksp_rtol is halved."""
    rtol = DEFAULT_RTOL
    if "-ksp_rtol" in case.arguments:
        rtol = float(case.arguments[case.arguments.index("-ksp_rtol") + 1])
    half_rtol_run = run_baseline(case, workspace, [*options, "-ksp_rtol", str(rtol / 2)])
    return describe_failure(baseline, half_rtol_run) is not None


def compare_case(
    case: Case, workspace: Workspace, plugin: Path, advises_all: bool
) -> tuple[str, str]:
    """Return the status of `case` and, if it is broken, the reason and the command."""
    options = list(COMMON_OPTIONS)
    prefixes = [""]
    baseline = run_baseline(case, workspace, options)
    if baseline.exit_status == 0 and "" not in baseline.linear_solver_prefixes:
        options += [f"-{prefix}ksp_converged_reason" for prefix in NESTED_PREFIXES]
        baseline = run_baseline(case, workspace, options)
        prefixes = [name for name in NESTED_PREFIXES if name in baseline.linear_solver_prefixes]
        options = [*COMMON_OPTIONS, *(f"-{prefix}ksp_converged_reason" for prefix in prefixes)]
    if baseline.exit_status is None:
        return "baseline timeout", ""
    if baseline.exit_status != 0:
        return "baseline error", ""
    if not prefixes:
        return "no linear solve", ""
    arguments = [*case.arguments, *options, "-dll_append", str(plugin)]
    for prefix in prefixes:
        arguments += ["-advisor_all", "true"] if advises_all else [f"-{prefix}ksp_type", "advisor"]
    timeout_seconds = ADVISOR_TIMEOUT_MINIMUM_SECONDS + ADVISOR_TIMEOUT_FACTOR * baseline.seconds
    advisor_run = workspace.run_block(case.block, arguments, timeout_seconds)
    reason = describe_failure(baseline, advisor_run)
    if reason is None:
        return "passed", ""
    # These runs keep the program's solver if they get no advice, so they may share its errors.
    if advises_all and advisor_run.exit_status:
        plain_run = workspace.run_block(case.block, [*case.arguments, *options], timeout_seconds)
        if plain_run.exit_status == advisor_run.exit_status:
            return "baseline error", ""
    if requires_ksp_type(case, workspace, advisor_run.exit_status):
        return "requires its own KSP type", ""
    is_unstable = (
        advisor_run.exit_status == 0
        and not advisor_run.has_diverged_linear_solve
        and fails_at_half_tolerance(case, workspace, options, baseline)
    )
    details = f"\n  {reason}\n  {workspace.format_command(case.block, arguments)}"
    return "unstable" if is_unstable else "broken", details


def compare_tutorial(
    blocks: list[Block], workspace: Workspace, plugin: Path, advises_all: bool, is_verbose: bool
) -> Counter[str]:
    """Compare the blocks of one tutorial, and count the runs by status."""
    cases = create_cases(blocks)
    tutorial = blocks[0].tutorial
    if not workspace.compile_tutorial(tutorial):
        print(
            f"cannot compile {tutorial.name}: see {workspace.get_directory(tutorial)}/compile.log"
        )
        return Counter({"compile error": len(cases)})
    counts: Counter[str] = Counter()
    for case in cases:
        status, details = compare_case(case, workspace, plugin, advises_all)
        counts[status] += 1
        if details or is_verbose:
            print(f"{status}: {case.block.name} ({case.variant}){details}", flush=True)
    return counts


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source_directory", type=Path, help="the src directory of PETSc's examples")
    parser.add_argument("plugin", type=Path, help="the path of libsolver_advisor_petsc.so")
    parser.add_argument("work_directory", type=Path, help="the cache, valid for one PETSc build")
    parser.add_argument(
        "--filter",
        type=re.compile,
        default="",
        help="a regular expression to search for in block names, such as snes/tutorials/ex48_2",
    )
    parser.add_argument("--jobs", type=int, default=1, help="tutorials to run concurrently")
    parser.add_argument(
        "--blocks-per-tutorial",
        type=int,
        default=4,
        help="the sample size among the blocks that match, or 0 for all (default: %(default)s)",
    )
    parser.add_argument("--run", action="store_true", help="advise as `solver-advisor run` does")
    parser.add_argument("--verbose", action="store_true", help="print the status of every run")
    options = parser.parse_args()
    if not options.source_directory.is_dir():
        parser.error(f"source_directory {options.source_directory} is not a directory")
    if not options.plugin.is_file():
        parser.error(f"plugin {options.plugin} is not a file")
    if options.jobs < 1 or options.blocks_per_tutorial < 0:
        parser.error("--jobs must be positive, and --blocks-per-tutorial must not be negative")
    return options


def main() -> int:
    options = parse_options()
    blocks = find_blocks(options.source_directory.resolve(), find_installation())
    blocks = [block for block in blocks if options.filter.search(block.name)]
    supported = [block for block in blocks if block.is_supported]
    samples = [
        sample_blocks(list(group), options.blocks_per_tutorial)
        for _, group in groupby(supported, key=lambda block: block.tutorial)
    ]
    print(
        f"{len(blocks)} blocks, {len(supported)} supported, {sum(map(len, samples))} selected",
        flush=True,
    )
    compare_blocks = partial(
        compare_tutorial,
        workspace=Workspace(options.work_directory.resolve()),
        plugin=options.plugin.absolute(),
        advises_all=options.run,
        is_verbose=options.verbose,
    )
    with ThreadPoolExecutor(options.jobs) as executor:
        counts: Counter[str] = sum(executor.map(compare_blocks, samples), Counter())
    passed, unstable, broken = (counts.pop(name, 0) for name in ("passed", "unstable", "broken"))
    run_count = passed + unstable + broken
    skipped = ", ".join(f"{count} ({status})" for status, count in sorted(counts.items()))
    print(
        f"{run_count} advisor runs: {broken} broken, {unstable} unstable; skipped: {skipped or 0}"
    )
    if run_count == 0:
        return 2
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
