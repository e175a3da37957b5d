/* The MPI calls of adaptive_test.f90, which supports up to two ranks. */
#include <petscsys.h>

/* NOLINTBEGIN(misc-use-internal-linkage): Fortran calls these. */
void start_mpi(int* rank, int* rank_count) {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, rank_count);
}

int reduce_over_ranks(double* values, int count, int use_maximum) {
  return -MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, use_maximum ? MPI_MAX : MPI_SUM,
                        MPI_COMM_WORLD);
}

int exchange_over_ranks(const double* sent, const int* send_counts, double* received,
                        const int* receive_counts) {
  const int send_offsets[] = {0, send_counts[0]};
  const int receive_offsets[] = {0, receive_counts[0]};
  return -MPI_Alltoallv(sent, send_counts, send_offsets, MPI_DOUBLE, received, receive_counts,
                        receive_offsets, MPI_DOUBLE, MPI_COMM_WORLD);
}

void stop_mpi(void) { MPI_Finalize(); }
/* NOLINTEND(misc-use-internal-linkage) */
