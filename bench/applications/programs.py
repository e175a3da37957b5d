"""Find or compile the applications' programs and the timer."""

import hashlib
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from application_table import InputError

COMPILERS = {
    ".c": ["mpicc"],
    ".cpp": ["mpicxx"],
    ".cxx": ["mpicxx"],
    ".F90": ["mpif90", "-ffree-line-length-none"],
}


def hash_files(paths: list[Path], text: str = "") -> str:
    content = b"".join(path.read_bytes() for path in paths) + text.encode()
    return hashlib.sha256(content).hexdigest()[:16]


def run_tool(command: list[str], directory: Path) -> str:
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise InputError(f"{shlex.join(command)} failed:\n{result.stderr}")
    return result.stdout


def find_source(name: str, directories: list[Path]) -> Path:
    for directory in directories:
        if (directory / name).is_file():
            return (directory / name).resolve()
    raise InputError(
        f"source {name} is in none of {', '.join(map(str, directories))}; set --source-directory"
    )


@dataclass(frozen=True)
class ProgramBuilder:
    """Compiles against the PETSc that pkg-config finds."""

    source_directories: list[Path]
    output_directory: Path
    python: str

    def compile_sources(self, sources: list[Path], extra_flags: list[str]) -> Path:
        directory = self.output_directory
        directory.mkdir(parents=True, exist_ok=True)
        petsc_flags = run_tool(["pkg-config", "--cflags", "--libs", "PETSc"], directory)
        output = directory / f"{sources[0].stem}-{hash_files(sources, petsc_flags)}"
        if not output.exists():
            command = [*COMPILERS[sources[0].suffix], "-O2", *extra_flags, *map(str, sources)]
            run_tool([*command, "-o", str(output), *shlex.split(petsc_flags), "-lm"], directory)
        return output

    def build_timer(self) -> Path:
        source = Path(__file__).resolve().with_name("timer.c")
        return self.compile_sources([source], ["-std=gnu23", "-D_GNU_SOURCE", "-shared", "-fPIC"])

    def build_command(self, source_names: list[str]) -> list[str]:
        """Return the command of a Python script, of compiled sources or of a program in PATH."""
        main_name, *other_names = source_names
        if Path(main_name).suffix not in (".py", *COMPILERS):
            if program := shutil.which(main_name):
                return [str(Path(program).absolute())]
            raise InputError(
                f"source {main_name} is not a program in PATH, "
                f"and does not end in .py, {', '.join(COMPILERS)}"
            )
        main_source = find_source(main_name, self.source_directories)
        if main_source.suffix == ".py":
            return [self.python, str(main_source)]
        directories = [main_source.parent, *self.source_directories]
        sources = [main_source, *(find_source(name, directories) for name in other_names)]
        return [str(self.compile_sources(sources, []))]
