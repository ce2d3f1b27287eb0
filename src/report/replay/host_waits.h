// The stretches in which the host's lanes waited, and what for.
#pragma once

#include "report/replay/replay.h"

struct host_wait {
  int64_t start, end;
  uint32_t lane;
  uint32_t exchange; // if it is a collective on the host, whose end the ranks set; otherwise NONE
  int64_t asked;     // for such a one: when the main lane asked for it
};

// One of these is NONE.
struct awaited {
  uint32_t wait;
  uint32_t work, exchange;
};

struct host_waits {
  ARRAY(struct host_wait) waits;
  ARRAY(struct awaited) awaited;
};

struct host_waits find_host_waits(struct replay *replay, const struct replayed *input);
void host_waits_free(struct host_waits *found);
