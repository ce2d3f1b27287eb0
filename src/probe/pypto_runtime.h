// The calls that the dump needs from Ascend's runtime, found among the libraries that the process has loaded.
#pragma once

#include <stdbool.h>

#include "sonde/probe.h"

struct pypto_runtime {
  int32_t (*copy)(void *to, uint64_t capacity, const void *from, uint64_t size, int kind);
  int32_t (*exchange_mode)(int *mode); // NULL without ACL, and then there is no graph capture either
};

bool pypto_runtime_find(struct pypto_runtime *runtime);
// A sonde_pypto_copy whose context is the runtime.
int pypto_runtime_copy(void *context, void *host, uint64_t device, size_t size, int to_device);
