# This environment builds generate-elements. Nothing else in the project uses MFEM.
name: solver-advisor-mfem
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx>=16
  - cmake>=4.4
  - ninja
  - mfem=4.8
