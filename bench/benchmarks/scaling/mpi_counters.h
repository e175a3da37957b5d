#pragma once

/* What this rank has sent since it started. Every collective counts as a reduction, because each
 * takes about log2(rank count) message latencies. `byte_count` covers only the messages. */
typedef struct {
  double message_count;
  double byte_count;
  double reduction_count;
} MpiCounters;

MpiCounters get_mpi_counters();

/* Returns the definition of `name` that the executable's own definition hides. */
void (*find_next_function(const char* name))();
