// The part of a run that is judged: what is left without start-up, warm-up and whatever follows the steps.
#pragma once

#include "report/device/activity.h"

// Of this many steps or more, the first is left out as warm-up.
enum { STEPS_WITH_WARM_UP = 3 };

struct steady_steps {
  struct extent work; // from their first work to their last
  int64_t count;
  bool warm_up_left_out;
};

struct steady_steps find_steady_steps(const struct trace *trace);

struct steady_window {
  struct extent time; // unknown for a device that is not judged
  int64_t runs;
  bool start_up_left_out;
};

// The activity is sorted.
struct steady_window find_steady_window(const struct trace *trace, const struct activity *activity,
                                        const struct device_activity *device, struct steady_steps steps);
