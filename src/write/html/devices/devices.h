// The parts of the section `devices`, which web/page/devices/types.js describes. Each appends a member, and
// says whether it has anything in it.
#pragma once

#include "base/buffer.h"
#include "model/timeline.h"
#include "report/replay/scenario.h"

bool page_put_steps(buffer *json, const struct timeline *timeline);
bool page_put_calls(buffer *json, const struct timeline *timeline);
// Appends the members of an Outcome.
void page_put_outcome(buffer *json, const struct replay *replay, const struct scenario *scenario,
                      const struct outcome *outcome);
