// A scenario, as the options of `sonde what-if` give it.
#pragma once

#include "base/options.h"
#include "report/replay/scenario.h"

// Begins zeroed. It borrows from the arguments.
struct scenario_request {
  struct scenario scenario;
  struct strings globs;
};

extern const struct option_group scenario_options;

bool scenario_request_take(struct scenario_request *request, const struct arguments *arguments,
                           struct error *error);
void scenario_request_free(struct scenario_request *request);
// Notes each change that applied to nothing.
void scenario_note_unmatched(const struct scenario *scenario, const struct outcome *outcome,
                             note_list *notes);
