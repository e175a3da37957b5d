"""Tests the shared libraries in processes that use the distribution's older C++ runtime.

The environment names the inputs; see CMakeLists.txt.
"""

import ctypes
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
# The paths of libstdc++, libgcc_s and libgomp, in that order.
OLD_RUNTIME = os.environ["OLD_RUNTIME"].split(":")


def run_with_old_runtime(*command: object) -> str:
    """Runs `command` in a temporary directory, and returns its standard output."""
    environment = os.environ | {"LD_PRELOAD": ":".join(OLD_RUNTIME), "LD_BIND_NOW": "1"}
    with tempfile.TemporaryDirectory() as directory:
        return subprocess.check_output(
            list(map(str, command)), cwd=directory, env=environment, text=True
        )


def list_libraries() -> list[Path]:
    """Returns the core, both modules and, if it was built, the PETSc plug-in."""
    return list(map(Path, os.environ["LIBRARIES"].split(":")))


class OldRuntimeTest(unittest.TestCase):
    def test_libraries_import_no_cxx_symbol(self) -> None:
        # An imported symbol could bind to another copy of libstdc++, such as that of xgboost.
        for library in list_libraries():
            symbols = subprocess.check_output(["nm", "-D", "--undefined-only", library], text=True)
            self.assertNotRegex(symbols, r" U (_Z\S*|\S*@(GLIBCXX|CXXABI))", library)

    def test_python_loads_libraries_and_requests_ranking(self) -> None:
        for path in OLD_RUNTIME:
            ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
        core, *_ = [ctypes.CDLL(str(path)) for path in list_libraries()]
        mapped_paths = Path("/proc/self/maps").read_text().split()
        self.assertEqual({path for path in mapped_paths if "libstdc++" in path}, {OLD_RUNTIME[0]})

        matrix, ranking = ctypes.c_void_p(), ctypes.c_void_p()
        matrix_path = bytes(SOURCE_DIRECTORY / "examples/data/poisson.mtx")
        self.assertEqual(core.solver_advisor_matrix_read(matrix_path, ctypes.byref(matrix)), 0)
        status = core.solver_advisor_recommend(None, matrix, None, ctypes.byref(ranking))
        self.assertEqual(status, 0)

    def test_cxx_application_calls_core_and_modules(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            application = Path(directory) / "application"
            source = Path(__file__).with_name("old_runtime_application.cpp")
            compile_options = ["-std=c++17", f"-I{SOURCE_DIRECTORY}/include", f"-o{application}"]
            core = list_libraries()[0]
            link_options = [f"-Wl,-rpath,{core.parent}", str(core), OLD_RUNTIME[0]]
            subprocess.check_call([os.environ["OLD_CXX"], *compile_options, source, *link_options])
            run_with_old_runtime(application)

    @unittest.skipUnless(os.environ.get("PETSC_EXAMPLE"), "PETSc is not configured")
    def test_petsc_application_solves_with_ksp_type(self) -> None:
        output = run_with_old_runtime(
            os.environ["PETSC_EXAMPLE"], "-ksp_type", "advisor", "-ksp_view"
        )
        self.assertRegex(output, r"(?s)type: advisor.*solve converged")


if __name__ == "__main__":
    unittest.main()
