/* Counts the MPI calls of every library in the process. The wrappers have the PMPI_ names too,
 * because Open MPI's Fortran bindings, which MUMPS uses, call those directly. */
#include "mpi_counters.h"

#include <dlfcn.h>
#include <mpi.h>
#include <string.h>

static MpiCounters counters;

MpiCounters get_mpi_counters() { return counters; }

void (*find_next_function(const char* name))() {
  void* const address = dlsym(RTLD_NEXT, name);
  void (*function)() = nullptr;
  memcpy((void*)&function, (const void*)&address, sizeof function);
  return function;
}

static double count_bytes(int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  return (double)count * size;
}

static void add_message(double byte_count) {
  counters.message_count += 1;
  counters.byte_count += byte_count;
}

static void add_collective(MPI_Comm communicator) {
  int rank_count = 0;
  MPI_Comm_size(communicator, &rank_count);
  counters.reduction_count += rank_count > 1;
}

/* MPI_Start() gets only a request, so the sizes of persistent sends are kept here. */
enum { kMaxPersistentSendCount = 1 << 14 };
static struct {
  MPI_Request request;
  double byte_count;
} persistent_sends[kMaxPersistentSendCount];
static int persistent_send_count;

static void add_persistent_send(MPI_Request request, double byte_count) {
  if (persistent_send_count == kMaxPersistentSendCount) MPI_Abort(MPI_COMM_WORLD, MPI_ERR_NO_MEM);
  persistent_sends[persistent_send_count].request = request;
  persistent_sends[persistent_send_count++].byte_count = byte_count;
}

/* Returns -1 for any other request. */
static int find_persistent_send(MPI_Request request) {
  int index = persistent_send_count - 1;
  while (index >= 0 && persistent_sends[index].request != request) --index;
  return index;
}

static void remove_persistent_send(MPI_Request request) {
  const int index = find_persistent_send(request);
  if (index >= 0) persistent_sends[index] = persistent_sends[--persistent_send_count];
}

static void add_started_messages(int count, const MPI_Request* requests) {
  for (int request = 0; request < count; ++request) {
    const int index = find_persistent_send(requests[request]);
    if (index >= 0) add_message(persistent_sends[index].byte_count);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define WRAP(name, parameters, arguments, before, after)                    \
  int PMPI_##name parameters {                                              \
    static int(*next) parameters;                                           \
    if (!next) next = (int(*) parameters)find_next_function("PMPI_" #name); \
    before;                                                                 \
    const int error = next arguments;                                       \
    after;                                                                  \
    return error;                                                           \
  }                                                                         \
  int MPI_##name parameters { return PMPI_##name arguments; }

#define SEND_PARAMETERS \
  const void *data, int count, MPI_Datatype type, int target, int tag, MPI_Comm comm
#define SEND_ARGUMENTS data, count, type, target, tag, comm
#define WRAP_SEND(name) \
  WRAP(name, (SEND_PARAMETERS), (SEND_ARGUMENTS), add_message(count_bytes(count, type)), )
#define WRAP_REQUEST_SEND(name, action) \
  WRAP(name, (SEND_PARAMETERS, MPI_Request * request), (SEND_ARGUMENTS, request), , action)
#define WRAP_COLLECTIVE(name, parameters, arguments) \
  WRAP(name, parameters, arguments, add_collective(comm), )

WRAP_SEND(Send)
WRAP_SEND(Ssend)
WRAP_SEND(Bsend)
WRAP_SEND(Rsend)
WRAP_REQUEST_SEND(Isend, add_message(count_bytes(count, type)))
WRAP_REQUEST_SEND(Issend, add_message(count_bytes(count, type)))
WRAP_REQUEST_SEND(Irsend, add_message(count_bytes(count, type)))
WRAP_REQUEST_SEND(Send_init, add_persistent_send(*request, count_bytes(count, type)))
WRAP(Sendrecv,
     (const void* data, int count, MPI_Datatype type, int target, int tag, void* result,
      int result_count, MPI_Datatype result_type, int source, int result_tag, MPI_Comm comm,
      MPI_Status* status),
     (data, count, type, target, tag, result, result_count, result_type, source, result_tag, comm,
      status),
     add_message(count_bytes(count, type)), )
WRAP(Start, (MPI_Request * request), (request), add_started_messages(1, request), )
WRAP(Startall, (int count, MPI_Request requests[]), (count, requests),
     add_started_messages(count, requests), )
WRAP(Request_free, (MPI_Request * request), (request), remove_persistent_send(*request), )

#define REDUCE_PARAMETERS const void *data, void *result, int count, MPI_Datatype type, MPI_Op op
#define REDUCE_ARGUMENTS data, result, count, type, op
#define GATHER_PARAMETERS                                                         \
  const void *data, int count, MPI_Datatype type, void *result, int result_count, \
      MPI_Datatype result_type
#define GATHER_ARGUMENTS data, count, type, result, result_count, result_type
#define GATHERV_PARAMETERS                                                          \
  const void *data, int count, MPI_Datatype type, void *result, const int counts[], \
      const int offsets[], MPI_Datatype result_type
#define GATHERV_ARGUMENTS data, count, type, result, counts, offsets, result_type

WRAP_COLLECTIVE(Allreduce, (REDUCE_PARAMETERS, MPI_Comm comm), (REDUCE_ARGUMENTS, comm))
WRAP_COLLECTIVE(Iallreduce, (REDUCE_PARAMETERS, MPI_Comm comm, MPI_Request* request),
                (REDUCE_ARGUMENTS, comm, request))
WRAP_COLLECTIVE(Scan, (REDUCE_PARAMETERS, MPI_Comm comm), (REDUCE_ARGUMENTS, comm))
WRAP_COLLECTIVE(Exscan, (REDUCE_PARAMETERS, MPI_Comm comm), (REDUCE_ARGUMENTS, comm))
WRAP_COLLECTIVE(Reduce, (REDUCE_PARAMETERS, int root, MPI_Comm comm),
                (REDUCE_ARGUMENTS, root, comm))
WRAP_COLLECTIVE(Barrier, (MPI_Comm comm), (comm))
WRAP_COLLECTIVE(Ibarrier, (MPI_Comm comm, MPI_Request* request), (comm, request))
WRAP_COLLECTIVE(Bcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm comm),
                (data, count, type, root, comm))
WRAP_COLLECTIVE(Allgather, (GATHER_PARAMETERS, MPI_Comm comm), (GATHER_ARGUMENTS, comm))
WRAP_COLLECTIVE(Alltoall, (GATHER_PARAMETERS, MPI_Comm comm), (GATHER_ARGUMENTS, comm))
WRAP_COLLECTIVE(Gather, (GATHER_PARAMETERS, int root, MPI_Comm comm),
                (GATHER_ARGUMENTS, root, comm))
WRAP_COLLECTIVE(Scatter, (GATHER_PARAMETERS, int root, MPI_Comm comm),
                (GATHER_ARGUMENTS, root, comm))
WRAP_COLLECTIVE(Allgatherv, (GATHERV_PARAMETERS, MPI_Comm comm), (GATHERV_ARGUMENTS, comm))
WRAP_COLLECTIVE(Gatherv, (GATHERV_PARAMETERS, int root, MPI_Comm comm),
                (GATHERV_ARGUMENTS, root, comm))
WRAP_COLLECTIVE(Alltoallv,
                (const void* data, const int counts[], const int offsets[], MPI_Datatype type,
                 void* result, const int result_counts[], const int result_offsets[],
                 MPI_Datatype result_type, MPI_Comm comm),
                (data, counts, offsets, type, result, result_counts, result_offsets, result_type,
                 comm))
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
