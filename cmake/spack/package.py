from spack.package import CMakePackage, conflicts, depends_on, license, variant, version


class SolverAdvisor(CMakePackage):
    """Selects the fastest PETSc solver and preconditioner for a sparse matrix."""

    # The package is built from a checkout with `spack dev-build`.
    has_code = False

    license("BSD-3-Clause")
    version("0.10.0")

    variant("petsc", default=True, description="Build the PETSc adapter and solver commands")
    variant("fortran", default=True, description="Build the Fortran modules")
    variant("static", default=False, description="Also build the core as a static library")
    variant("tables", default=False, description="Install the training tables")

    conflicts("%gcc@:15", msg="GCC 16 or later is required")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@4.4:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cli11", type="build")
    depends_on("eigen@3.4:", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("zlib-api")
    depends_on("xgboost@1.7:")
    depends_on("onednn@2.6: cpu_runtime=omp")
    depends_on("petsc@3.18: +double ~complex", when="+petsc")
    depends_on("mpi", when="+petsc ^petsc+mpi")

    def cmake_args(self) -> list[str]:
        return [
            self.define_from_variant("SOLVER_ADVISOR_PETSC", "petsc"),
            self.define_from_variant("SOLVER_ADVISOR_FORTRAN", "fortran"),
            self.define_from_variant("SOLVER_ADVISOR_STATIC", "static"),
            self.define_from_variant("SOLVER_ADVISOR_INSTALL_TABLES", "tables"),
        ]
