"""Tests bench/applications. The environment variables PLUME and PLUG_IN give the paths."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUNNER = Path(__file__).resolve().parents[2] / "bench/applications/run.py"
HEADER = "name\tsources\tprefix\trtol\targuments\trecipe\n"


class RunnerTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def run_benchmark(self, table: str) -> subprocess.CompletedProcess[str]:
        table_path = self.directory / "table.tsv"
        table_path.write_text(table)
        command = [sys.executable, "-B", str(RUNNER), str(table_path), str(self.directory)]
        command += ["--plug-in", os.environ["PLUG_IN"], "--repeats", "1"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_compares_with_valid_recipe_and_resumes(self) -> None:
        row = f"plume\t{os.environ['PLUME']}\t\t1e-8\t-n 20 -steps 3\t"
        table = f"{HEADER}{row}-ksp_rtol 1e-2\n{row}-pc_type lu\n"

        result = self.run_benchmark(table)

        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, r"recipe 1: residual \S+ exceeds 10 x rtol")
        self.assertRegex(result.stderr, "recipe 2: .* 3 solves, 3 iterations")
        self.assertRegex(result.stdout, r"\| plume \| 400 \| .*\(recipe 2\) .*\| [a-z].* \|\n")
        self.assertIn("Time ratio, on 1 of 1 applications", result.stdout)
        self.assertEqual(self.run_benchmark(table).stdout, result.stdout)
        self.assertEqual(len((self.directory / "results.jsonl").read_text().splitlines()), 3)

    def test_captures_one_system_per_application_and_reports_failures(self) -> None:
        table_path = self.directory / "table.tsv"
        row = f"plume.1\t{os.environ['PLUME']}\t\t1e-8\t-n 20 -steps 3\t-ksp_type advisor\n"
        table_path.write_text(f"{HEADER}idle.1\ttrue\t\t1e-8\t\t\n{row}")
        output_directory = self.directory / "systems"
        command = [sys.executable, "-B", str(RUNNER.with_name("capture.py")), str(table_path)]
        command += [str(output_directory), "--plug-in", os.environ["PLUG_IN"]]

        result = subprocess.run(command, capture_output=True, text=True, check=False)

        self.assertEqual(result.returncode, 1)
        self.assertIn("idle.1 solved no system", result.stderr)
        names = sorted(path.name for path in output_directory.iterdir())
        self.assertEqual(names, ["manifest.tsv", "plume.1.petsc"])
        self.assertIn("plume.1\tplume\tpetsc\n", (output_directory / "manifest.tsv").read_text())

    def test_reports_line_of_malformed_table(self) -> None:
        row = "a\ta.c\t\t1e-8\t\t\n"
        for table, expected_message in {
            "name\tsources\n": ":1: the tab-separated header lacks prefix, rtol, arguments, recipe",
            HEADER + "a a.c 1e-8\n": ":2: the row has 1 of 6 tab-separated cells",
            HEADER + row.replace("1e-8", "tight"): ":2: rtol 'tight' is not a number",
            HEADER + row + row.replace("a.c", "b.c"): ":3: the rows named a may differ only",
        }.items():
            with self.subTest(expected_message):
                result = self.run_benchmark(table)
                self.assertEqual(result.returncode, 2)
                self.assertIn(expected_message, result.stderr)


if __name__ == "__main__":
    unittest.main()
