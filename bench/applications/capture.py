#!/usr/bin/env python3
"""Capture one linear system of each application in a table, for `solver-advisor collect`.

A name has the form FAMILY.MEMBER. The row's recipe solves the systems; without one, each solve
stops after one iteration. Of the systems that -advisor_capture samples, the last is kept. Repeating
the command captures only the missing systems.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from application_table import Application, InputError, read_applications
from measurement import DEFAULT_ENVIRONMENT, Solver, format_options
from programs import ProgramBuilder

NO_SOLVE_OPTIONS = "-ksp_type advisor -advisor_report_only -pc_type none -ksp_max_it 1"


def capture_system(
    application: Application, builder: ProgramBuilder, plug_in: Path, output_path: Path
) -> None:
    recipe = application.recipes[0] if application.recipes else NO_SOLVE_OPTIONS
    solver = Solver("capture", f"{recipe} -advisor_capture systems", plug_in)
    environment = DEFAULT_ENVIRONMENT | dict(os.environ)
    environment["PETSC_OPTIONS"] = format_options(application, solver)
    command = builder.build_command(application.sources) + application.arguments
    with tempfile.TemporaryDirectory(dir=output_path.parent) as directory:
        result = subprocess.run(
            command, cwd=directory, env=environment, capture_output=True, text=True, check=False
        )
        # A program may report the unconverged solve as an error after it was captured.
        if not (paths := list(Path(directory).glob("systems/*.petsc"))):
            raise InputError(f"{application.name} solved no system:\n{result.stderr[:2000]}")
        max(paths, key=lambda path: path.stat().st_mtime_ns).rename(output_path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--plug-in", type=Path, required=True)
    parser.add_argument("--source-directory", type=Path, action="append", default=[])
    parser.add_argument("--python", default=sys.executable)
    arguments = parser.parse_args()
    directory = arguments.output_directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    source_directories = [arguments.table.parent, *arguments.source_directory]
    builder = ProgramBuilder(source_directories, directory / "programs", arguments.python)
    manifest = "name\tfamily\tgenerator\n"
    exit_status = 0
    for application in read_applications(arguments.table):
        path = directory / f"{application.name}.petsc"
        try:
            if not path.exists():
                capture_system(application, builder, arguments.plug_in.resolve(), path)
        except InputError as error:
            print(error, file=sys.stderr)
            exit_status = 1
        generator = "fenicsx" if application.sources[0].endswith(".py") else "petsc"
        manifest += f"{application.name}\t{application.name.rpartition('.')[0]}\t{generator}\n"
        (directory / "manifest.tsv").write_text(manifest)
    return exit_status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (InputError, OSError) as error:
        sys.exit(f"capture.py: {error}")
