#!/bin/sh
# Usage: record.sh BIN_DIRECTORY TABLE [RANK_COUNT...]
# Records the rows that TABLE lacks. Ranks yield when idle, so 64 of them can share an idle core.
set -eu
bin_directory=$(realpath "$1")
table=$(realpath "$2")
shift 2
[ $# -gt 0 ] || set -- 1 2 4 8 16 32 64

matrix_directory=$(mktemp -d)
trap 'rm -r "$matrix_directory"' EXIT
cd "$matrix_directory"
"$bin_directory/generate-applications" . --members 1 --least-nonzeros 300000 --most-nonzeros 400000

record() {
  mpirun --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 -n "$1" \
    "$bin_directory/record-scaling" -table "$table" -ksp_rtol 1e-6 -ksp_max_it 400 \
    -systems "$2" -configs "$3"
}

grid=" -ksp_type cg -ksp_norm_type unpreconditioned -pc_type advisor_grid"
definite="cg-bjacobi-icc0,cg-boomeramg-aggressive,cg-gamg-sor,$grid"
general="bcgs-bjacobi-ilu0,bcgs-asm-ilu1,gmres-boomeramg-hmis"
for rank_count in "$@"; do
  record "$rank_count" 2d:180,3d:32 "cg-jacobi,cg-ssor,$definite,$general"
  # On a shared core, a factorisation on 16 ranks already takes some 20 seconds.
  direct=
  [ "$rank_count" -gt 16 ] || direct=,mumps-ldlt,mumps-lu,superlu-dist
  record "$rank_count" 2d:180,3d:20 "gmres-asm-lu$direct"
  record "$rank_count" reservoir_1_0.petsc "$general"
  record "$rank_count" 2d:300,3d:44 "$definite"
done
