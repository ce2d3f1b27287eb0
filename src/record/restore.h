// Finishing what interrupted recordings left undone: undo, fetch into the capture, clean up.
#pragma once

#include "base/array.h"

struct restore_plan {
  text_list addresses; // none for every device that this host has an unfinished run on
  const char *ssh_config;
  void (*tell)(const char *format, ...) PRINTF_LIKE(1);
};

struct restore_result {
  size_t restored;
  bool needs_restore; // still
  ARRAY(struct error) failures;
};

// The caller frees the failures.
void restore_run(const struct restore_plan *plan, struct restore_result *result);
