// What to record of PyTorch and JAX.
#pragma once

#include "record/source.h"

extern const struct option_group python_options;

bool python_check_plan(const struct record_plan *plan, struct error *error);
// Both are 0 for a window of time.
int64_t python_skipped_steps(const struct record_plan *plan);
int64_t python_wanted_steps(const struct record_plan *plan);
// As the JSON that sonde_recorder.py reads. The caller frees it.
char *python_settings_text(const struct record_plan *plan);
