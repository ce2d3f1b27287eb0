#include "read/perf/storing/trim.h"

#include "read/perf/recording.h"
#include "symbols/trim.h"

void perf_trim_symbols(struct input *input, bool is_local, note_list *notes) {
  AUTO(trace_free) struct trace trace = {0};
  const struct read_options options = {NEED_FRAMES | NEED_CALLERS, threads_available()};
  AUTO(perf_recording_free) struct perf_recording recording;
  struct error error;
  if (!perf_recording_open(&recording, input, &options, &trace, &error) ||
      !perf_read_samples(&recording, &error))
    return;
  symbolizer_resolve(&recording.symbolizer, options.threads);
  symbolizer_trim(&recording.symbolizer, (struct trim_options){perf_has_stack_copies(&recording), is_local},
                  notes);
}
