"""Compile and run PETSc's tutorials, and cache the results in a work directory."""

import contextlib
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from tutorial_blocks import Block, Installation, Tutorial

MAX_RANK_COUNT = 4
TERMINATION_TIMEOUT_SECONDS = 5
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # Without a daemon for serial runs and a search for network hardware, MPI starts 3 times faster.
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}
# PETSc indents the report of a nested solver; a TAO report has 2 more spaces.
OUTERMOST_REASON = re.compile(
    r"^(Linear|Nonlinear|  TAO) +solve (?:converged|did not converge) due to (\w+)", re.MULTILINE
)
LINEAR_SOLVE = re.compile(r"^ *Linear (?:(\w+) )?solve (converged|did not converge)", re.MULTILINE)
# The lines that describe an error follow a banner of dashes, and precede PETSc's general advice.
ERROR_MESSAGE = re.compile(r"PETSC ERROR: (?!-----|WARNING|Option left|See https)(.+)")
ERROR_MESSAGE_END = "PETSC ERROR: Petsc Release"


@dataclass(frozen=True)
class Result:
    """The outcome of a run. `exit_status` is None after a timeout."""

    exit_status: int | None
    seconds: float
    error_message: str
    linear_solver_prefixes: list[str]
    has_diverged_linear_solve: bool
    outermost_reasons: list[str]

    @property
    def diverged_reasons(self) -> list[str]:
        return [reason for reason in self.outermost_reasons if "DIVERGED" in reason]


def query_pkg_config(*options: str, package: str = "PETSc") -> list[str]:
    return shlex.split(subprocess.check_output(["pkg-config", *options, package], text=True))


def find_installation() -> Installation:
    prefix = Path(query_pkg_config("--variable=prefix")[0])
    header = (prefix / "include" / "petscconf.h").read_text()
    return Installation(prefix, frozenset(re.findall(r"#define (\w+)", header)))


def find_outermost_reasons(output: str) -> list[str]:
    """List the distinct converged reasons of the outermost solvers in `output`."""
    reports = OUTERMOST_REASON.findall(output)
    # Solvers that a TAO callback creates are not indented, although they are nested.
    tao_reports = [report for report in reports if report[0] == "  TAO"]
    return sorted(
        {f"{solver.strip()} solve: {reason}" for solver, reason in tao_reports or reports}
    )


def stop_process(process: subprocess.Popen[bytes]) -> None:
    """Send SIGTERM first, which mpiexec forwards to its ranks."""
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(TERMINATION_TIMEOUT_SECONDS)
    process.kill()
    process.wait()


def execute_command(command: list[str], directory: Path, timeout_seconds: float) -> Result:
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "PETSC_OPTIONS")
    }
    start = time.monotonic()
    with tempfile.TemporaryFile() as output_file, tempfile.TemporaryDirectory() as session_path:
        process = subprocess.Popen(
            command,
            cwd=directory,
            # Isolated Open MPI processes would otherwise share, and remove, one session directory.
            env=environment | ENVIRONMENT | {"TMPDIR": session_path},
            stdin=subprocess.DEVNULL,
            stdout=output_file,
            stderr=subprocess.STDOUT,
        )
        try:
            exit_status = process.wait(timeout_seconds)
        except subprocess.TimeoutExpired:
            exit_status = None
            stop_process(process)
        seconds = time.monotonic() - start
        output_file.seek(0)
        output = output_file.read().decode(errors="replace")
    error_lines = ERROR_MESSAGE.findall(output.partition(ERROR_MESSAGE_END)[0])
    linear_solves = LINEAR_SOLVE.findall(output)
    return Result(
        exit_status=exit_status,
        seconds=seconds,
        error_message=" / ".join(error_lines[:2]),
        linear_solver_prefixes=sorted({prefix for prefix, _ in linear_solves}),
        has_diverged_linear_solve=any(outcome != "converged" for _, outcome in linear_solves),
        outermost_reasons=find_outermost_reasons(output),
    )


class Workspace:
    """Holds one directory per tutorial, with its executable, data files and baseline results."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.compiler_flags = query_pkg_config("--cflags", "--libs")
        # Debian's petscviewerhdf5.h includes hdf5.h, whose directory PETSc.pc omits.
        with contextlib.suppress(subprocess.CalledProcessError):
            self.compiler_flags += query_pkg_config(
                "--cflags", "--silence-errors", package="hdf5-mpi"
            )

    def get_directory(self, tutorial: Tutorial) -> Path:
        return self.directory / tutorial.name

    def get_executable(self, tutorial: Tutorial) -> Path:
        return self.get_directory(tutorial) / tutorial.sources[0].stem

    def compile_tutorial(self, tutorial: Tutorial) -> bool:
        """Return whether the executable exists. The compiler's output is in compile.log."""
        executable = self.get_executable(tutorial)
        if executable.exists():
            return True
        executable.parent.mkdir(parents=True, exist_ok=True)
        temporary_path = executable.with_suffix(".partial")
        command = ["mpicc", "-O1", "-w", "-o", str(temporary_path), *map(str, tutorial.sources)]
        command += [*self.compiler_flags, "-llapack", "-lblas", "-lm"]
        with (executable.parent / "compile.log").open("w") as log:
            if subprocess.run(command, stdout=log, stderr=log, check=False).returncode != 0:
                return False
        temporary_path.replace(executable)
        return True

    def build_command(self, block: Block, arguments: list[str]) -> list[str]:
        rank_count = min(block.rank_count, MAX_RANK_COUNT)
        launcher = ["mpiexec", "-n", str(rank_count)] if rank_count > 1 else []
        return [*launcher, str(self.get_executable(block.tutorial)), *arguments]

    def format_command(self, block: Block, arguments: list[str]) -> str:
        """Return a shell command that repeats the run, given the variables of ENVIRONMENT."""
        command = shlex.join(self.build_command(block, arguments))
        if not block.data_files:
            return command
        directory = self.get_directory(block.tutorial)
        copy_data_files(block, directory)
        return f"cd {shlex.quote(str(directory))} && {command}"

    def run_block(self, block: Block, arguments: list[str], timeout_seconds: float) -> Result:
        """Run in a temporary directory, so that no run reads the output files of another."""
        with tempfile.TemporaryDirectory(dir=self.get_directory(block.tutorial)) as directory:
            copy_data_files(block, Path(directory))
            command = self.build_command(block, arguments)
            return execute_command(command, Path(directory), timeout_seconds)

    def run_cached(self, block: Block, arguments: list[str], timeout_seconds: float) -> Result:
        key = json.dumps([self.build_command(block, arguments), timeout_seconds])
        digest = hashlib.sha256(key.encode()).hexdigest()[:16]
        path = self.get_directory(block.tutorial) / f"baseline-{digest}.json"
        # A killed run can leave a truncated file.
        with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
            return Result(**json.loads(path.read_text()))
        result = self.run_block(block, arguments, timeout_seconds)
        # A negative status is a signal, such as the SIGINT that interrupts the comparison.
        if result.exit_status is None or result.exit_status >= 0:
            path.write_text(json.dumps(asdict(result)))
        return result


def copy_data_files(block: Block, directory: Path) -> None:
    for name in block.data_files:
        source = block.tutorial.sources[0].parent / name
        destination = directory / name
        destination.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, destination, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, destination)
