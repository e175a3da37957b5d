# This environment provides every dependency of ./quickstart, without root access:
#   conda env create -f environment.yml && conda activate solver-advisor && ./quickstart
name: solver-advisor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc>=16
  - gxx>=16
  - gfortran>=16
  - cmake>=4.4
  - ninja>=1.13
  - pkg-config
  - petsc >=3.26 real*
  - libblas=*=*openblas
  - libxgboost >=3.4 cpu*
  - onednn >=3.13 omp*
  - eigen>=5.0
  - zlib>=1.3
  - cli11>=2.7
  - nlohmann_json>=3.12
  - python>=3.13
  - pybind11>=3.1
  - scipy>=1.18
  - petsc4py
  - slepc4py
  - gtest>=1.18
  - benchmark>=1.9
  - libsvm>=337
