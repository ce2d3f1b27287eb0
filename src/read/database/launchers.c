// A process's rank, from its environment.
#include "read/database/reading.h"

// The innermost launcher comes first: torchrun may itself run under srun.
static const struct {
  const char *rank, *size;
} variables[LAUNCHER_COUNT] = {{"RANK", "WORLD_SIZE"},
                               {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                               {"PMI_RANK", "PMI_SIZE"},
                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

void launchers_take(struct launchers *launchers, struct span name, struct span value) {
  int64_t number;
  if (!span_to_int(value, &number) || number < 0 || number > INT32_MAX) return;
  for (size_t i = 0; i < LAUNCHER_COUNT; i++) {
    struct rank *rank = &launchers->ranks[i];
    if (span_is(name, variables[i].rank)) *rank = (struct rank){true, number, rank->world_size};
    if (span_is(name, variables[i].size)) rank->world_size = number;
  }
}

struct rank launchers_rank(const struct launchers *launchers) {
  for (size_t i = 0; i < LAUNCHER_COUNT; i++) {
    struct rank rank = launchers->ranks[i];
    if (rank.known && rank.world_size > 1 && rank.number < rank.world_size) return rank;
  }
  return (struct rank){0};
}
