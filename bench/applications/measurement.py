"""Run one application with one solver under the timer, and store the measurement."""

import json
import os
import re
import subprocess
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from application_table import Application
from programs import hash_files

RESIDUAL_FACTOR = 10
TIMEOUT_EXIT_STATUS = 124
# Open MPI's ob1 avoids probing for network hardware at each start.
DEFAULT_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OMPI_MCA_pml": "ob1"}


@dataclass(frozen=True)
class Solver:
    """A reference recipe, or the advisor of the plug-in `plug_in`."""

    label: str
    options: str = "-ksp_type advisor"
    plug_in: Path | None = None


@dataclass(frozen=True)
class Measurement:
    """One run. `error` is empty if it is valid; `seconds` is the slowest rank's solver time."""

    error: str = ""
    program_seconds: float = 0
    seconds: float = 0
    solve_count: int = 0
    failure_count: int = 0
    iteration_count: int = 0
    row_count: int = 0
    residual: float = 0
    peak_bytes: int = 0
    configuration: str = ""


def format_options(application: Application, solver: Solver) -> str:
    options = f"-ksp_rtol {application.rtol} {solver.options}"
    if solver.plug_in:
        options += " -advisor_log decisions.log"
    options = re.sub(r"(?<!\S)-(?=[A-Za-z])", lambda _: f"-{application.prefix}", options)
    return f'{options} -dll_append "{solver.plug_in}"' if solver.plug_in else options


def read_lines(path: Path) -> list[str]:
    return path.read_text().splitlines() if path.exists() else []


def read_timer_output(path: Path) -> Measurement:
    """Sum the ranks' memory, and take the maximum of each other quantity."""
    ranks = [json.loads(line) for line in read_lines(path)]
    if not ranks:
        return Measurement()
    maxima = {name: max(rank[name] for rank in ranks) for name in ranks[0]}
    return Measurement(**maxima | {"peak_bytes": sum(rank["peak_bytes"] for rank in ranks)})


def read_configurations(log_path: Path) -> str:
    """List the candidates that the advisor set up, in order of first use."""
    matches = (re.match(r"\S+ \d+ \d+ set[_-]up (\S+)", line) for line in read_lines(log_path))
    return ", ".join(dict.fromkeys(match[1] for match in matches if match))


def describe_error(measurement: Measurement, exit_status: int, rtol: float) -> str:
    if exit_status == TIMEOUT_EXIT_STATUS:
        return f"timeout after {measurement.program_seconds:.0f} s"
    if exit_status != 0:
        return f"exit status {exit_status}"
    if measurement.solve_count == 0:
        return "no KSPSolve() call"
    if measurement.failure_count > 0:
        return f"{measurement.failure_count} of {measurement.solve_count} solves failed"
    if measurement.residual > RESIDUAL_FACTOR * rtol:
        return f"residual {measurement.residual:.1e} exceeds {RESIDUAL_FACTOR} x rtol"
    return ""


class Runner:
    """Appends each measurement to results.jsonl, and reuses those that are already there."""

    def __init__(self, work_directory: Path, timer: Path, rank_count: int) -> None:
        self.work_directory = work_directory
        self.timer = timer
        self.rank_count = rank_count
        self.results_path = work_directory / "results.jsonl"
        records = map(json.loads, read_lines(self.results_path))
        self.results = {record["key"]: Measurement(**record["measurement"]) for record in records}

    def measure_solver(
        self,
        application: Application,
        command: list[str],
        solver: Solver,
        repeat_index: int,
        timeout_seconds: float,
    ) -> Measurement:
        command = [*command, *application.arguments]
        options = format_options(application, solver)
        # Editing a script, or rebuilding a plug-in or its core library, invalidates the results.
        files = [Path(word) for word in command if word.endswith(".py") and Path(word).is_file()]
        if solver.plug_in:
            files += [solver.plug_in, *solver.plug_in.parent.glob("libsolver_advisor.so")]
        key = hash_files(files, repr((command, options, self.rank_count, repeat_index)))
        if key not in self.results:
            directory = self.work_directory / application.name / solver.label.replace(" ", "-")
            measurement = self.run_program(
                command, options, application.rtol, directory, timeout_seconds
            )
            self.results[key] = measurement
            record = {
                "key": key,
                "application": application.name,
                "solver": solver.label,
                "rank_count": self.rank_count,
                "measurement": asdict(measurement),
            }
            with self.results_path.open("a") as file:
                print(json.dumps(record), file=file)
        return self.results[key]

    def run_program(
        self, command: list[str], options: str, rtol: float, directory: Path, timeout_seconds: float
    ) -> Measurement:
        directory.mkdir(parents=True, exist_ok=True)
        timer_output, log_path = directory / "timer.jsonl", directory / "decisions.log"
        timer_output.unlink(missing_ok=True)
        log_path.unlink(missing_ok=True)
        # timeout sends SIGTERM first, which lets mpiexec end its ranks.
        launcher = ["timeout", "--foreground", "--kill-after=5", f"{timeout_seconds:.3f}"]
        launcher += ["mpiexec", "-n", str(self.rank_count), "env", f"LD_PRELOAD={self.timer}"]
        launcher += [f"PETSC_OPTIONS={options}", f"SOLVER_ADVISOR_TIMER_OUTPUT={timer_output}"]
        start_time = time.monotonic()
        with (directory / "output.log").open("w") as output:
            exit_status = subprocess.call(
                [*launcher, *command],
                cwd=directory,
                env=DEFAULT_ENVIRONMENT | dict(os.environ),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        measurement = replace(
            read_timer_output(timer_output),
            program_seconds=time.monotonic() - start_time,
            configuration=read_configurations(log_path),
        )
        error = describe_error(measurement, exit_status, rtol)
        # Another KSP prefix, or a type that the program sets, would be timed as the advisor.
        if not error and "-dll_append" in options and not read_lines(log_path):
            error = "the program did not use the advisor"
        return replace(measurement, error=error)
