# Builds the libraries, the command line and the Python package from this checkout:
#   rattler-build build --recipe cmake/conda --variant python=3.13 --variant petsc=3.25.5 \
#     --variant mpi=openmpi --variant mpi_version=5.0.10
# The package needs that PETSc and MPI, so select the versions of the environment that will use it.
package:
  name: solver-advisor
  version: 0.10.0

source:
  path: ../..

build:
  string: ${{ mpi }}_petsc${{ petsc | replace(".", "") }}_h${{ hash }}
  script:
    - cmake -S . -B build -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_PREFIX_PATH="$PREFIX" -DSOLVER_ADVISOR_PYTHON=ON -DPython_EXECUTABLE="$PYTHON"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - gcc_linux-64 >=16
    - gxx_linux-64 >=16
    - gfortran_linux-64 >=16
    - cmake >=4.4
    - ninja
    - pkg-config
  host:
    - python
    - pybind11 >=3.1
    - petsc ${{ petsc }}.* real*
    - ${{ mpi }} ${{ mpi_version }}.*
    - libxgboost >=3.4 cpu*
    - onednn >=3.13 omp*
    - eigen >=5.0
    - zlib
    - cli11 >=2.7
    - nlohmann_json >=3.12
  run:
    - python
    - numpy
    - ${{ pin_compatible("libxgboost", upper_bound="x.x") }}
    - ${{ pin_compatible("onednn", upper_bound="x") }}

tests:
  - script:
      - solver-advisor solve examples/data/poisson.mtx
      - python examples/scipy_solve.py
    requirements:
      run:
        - scipy
    files:
      source:
        - examples/data/poisson.mtx
        - examples/scipy_solve.py

about:
  summary: Selects the fastest PETSc solver and preconditioner for a sparse matrix
  license: BSD-3-Clause
  license_file: LICENSE
