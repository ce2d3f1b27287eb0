#include <sys/stat.h>
#include <sys/utsname.h>

#include "abi/perf.h"
#include "base/files.h"
#include "base/units.h"
#include "read/perf/header.h"
#include "read/perf/recording.h"
#include "read/perf/stacks/command_lines.h"
#include "read/perf/stacks/completeness.h"
#include "read/reader.h"

enum { CHUNK_STAMP_DIGITS = 16 };

static bool recognises(struct span head) {
  return span_starts_with(head, "PERFILE2") || span_starts_with(head, "2ELIFREP");
}

// Chunks are NAME.YYYYMMDDhhmmssCC, and the one still being written is NAME itself.
static char *whole_of(const char *path, struct span head) {
  if (perf_head_is_directory(head) && strcmp(path_name(path), "data") == 0 && strchr(path, '/'))
    return path_folder(path);
  const char *dot = strrchr(path_name(path), '.');
  bool stamped = dot && strspn(dot + 1, "0123456789") == CHUNK_STAMP_DIGITS && !dot[1 + CHUNK_STAMP_DIGITS];
  if (stamped) return span_copy(span_between(path, dot));
  return perf_head_is_unfinished(head) ? memory_copy_text(path) : NULL;
}

static bool add_events(struct perf_recording *recording, struct perf_attrs *attrs, struct error *error) {
  struct trace *trace = recording->trace;
  AUTO_FREE string_id *names = NEW(string_id, attrs->list.count);
  perf_attrs_names(attrs, &trace->strings, names);
  perf_attrs_identify_events(attrs, trace, names);
  for (size_t i = 0; i < attrs->list.count; i++) {
    struct perf_attr *attr = &attrs->list.items[i];
    bool software = attr->type == TYPE_SOFTWARE;
    attr->event = NONE;
    struct span name = trace_span(trace, names[i]);
    attr->marks_waits = recording->has_switches && ((software && attr->config == SOFTWARE_CONTEXT_SWITCHES) ||
                                                    span_starts_with(name, "sched:sched_switch"));
    // A file that perf never finished has no names.
    if (perf_attr_may_be_waits(attrs, attr) &&
        (!attrs->names.count || span_starts_with(name, PERF_WAITS_EVENT)))
      continue;
    if (software && attr->config == SOFTWARE_DUMMY) continue;
    attr->is_off_cpu = software && attr->config == SOFTWARE_BPF_OUTPUT && span_is(name, "offcpu-time");
    bool counts_time = attr->is_off_cpu || (software && attr->config <= SOFTWARE_TASK_CLOCK);
    attr->event = trace_add_event(trace, (struct event){names[i], counts_time});
    if (attr->event == NONE) return FAIL(error, "it has over %s events", format_count(EVENT_LIMIT).text);
    if (attr->flags & ATTR_USE_CLOCK && attr->clock == CLOCK_REALTIME && !trace->clock.count)
      clock_add_point(&trace->clock, 0, 0);
    trace->is_monotonic = attr->flags & ATTR_USE_CLOCK && attr->clock == CLOCK_MONOTONIC;
  }
  return true;
}

// A chunk that perf never finished has no names, and its events are those of the chunk before.
static bool inherit_events(struct perf_attrs *attrs, const struct perf_attrs *earlier) {
  if (!earlier || attrs->names.count || attrs->list.count != earlier->list.count) return false;
  for (size_t i = 0; i < attrs->list.count; i++) {
    const struct perf_attr *own = &attrs->list.items[i], *other = &earlier->list.items[i];
    if (own->type != other->type || own->config != other->config || own->flags != other->flags) return false;
  }
  for (size_t i = 0; i < attrs->list.count; i++) {
    attrs->list.items[i].event = earlier->list.items[i].event;
    attrs->list.items[i].is_off_cpu = earlier->list.items[i].is_off_cpu;
    attrs->list.items[i].marks_waits = earlier->list.items[i].marks_waits;
  }
  return true;
}

static bool add_all_events(struct perf_recording *recording, struct error *error) {
  size_t attr_count = 0;
  const struct perf_attrs *earlier = NULL;
  ARRAY_EACH (part, recording->parts) {
    struct perf_attrs *attrs = &part->chunk->attrs;
    if (part->has_header && !inherit_events(attrs, earlier) && !add_events(recording, attrs, error))
      return false;
    attr_count += attrs->list.count;
    earlier = attrs;
  }
  if (attr_count) return true;
  error_set(error, "it ends before it describes any event");
  return FAIL_FIX(error, "check perf's own messages: it probably failed to start");
}

static void prepare_search(struct perf_recording *recording, const struct input *input) {
  const struct trace *trace = recording->trace;
  struct symbol_search *search = &recording->symbolizer.search;
  *search = (struct symbol_search){recording->options->symfs, input->symbols, recording->options->kallsyms};
  if (!search->kallsyms && path_is_file(recording->kcore_symbols))
    search->kallsyms = recording->kcore_symbols;
  search->inodes_checked = recording->inodes.exists;
  struct utsname here;
  search->recorded_here = uname(&here) == 0 &&
                          span_is(trace_span(trace, recording->host_name), here.nodename) &&
                          span_is(trace_span(trace, recording->kernel_release), here.release);
  struct stat status;
  if (fstat(ARRAY_LAST(recording->parts).blob.descriptor, &status) == 0)
    search->recorded_by = status.st_mtime;
}

bool perf_recording_open(struct perf_recording *recording, struct input *input,
                         const struct read_options *options, struct trace *trace, struct error *error) {
  AUTO_FREE char *folder = path_folder(input->files.items[0]);
  *recording = (struct perf_recording){trace, options, path_join(folder, "kcore_dir/kallsyms"),
                                       .tracks = {trace, &recording->history}};
  symbolizer_open(&recording->symbolizer, trace);
  inode_table_load(&recording->inodes, input->symbols);
  if (!perf_open_files(recording, input, error)) return false;
  uint64_t size = 0;
  ARRAY_EACH (part, recording->parts) size += part->end - part->start;
  progress_expect(options->progress, 2 * size - input->size);
  prepare_search(recording, input);
  if (options->needs & NEED_SYMBOLS && options->threads > 1)
    kernel_symbols_prefetch(&recording->symbolizer.kernel, &recording->symbolizer.search);
  if (!perf_survey(recording, error) || !add_all_events(recording, error)) return false;
  prepare_search(recording, input); // a pipe names its host only in its records
  return true;
}

void perf_recording_free(struct perf_recording *recording) {
  symbolizer_free(&recording->symbolizer);
  inode_table_free(&recording->inodes);
  perf_history_free(&recording->history);
  perf_tracks_free(&recording->tracks);
  ARRAY_FREE(recording->thread_events);
  keys_free(&recording->deferred_keys);
  ARRAY_FREE(recording->deferred_chains);
  arena_free(&recording->deferred_bytes);
  perf_close_files(recording);
  free(recording->kcore_symbols);
}

static bool has_generated_code(const struct symbolizer *symbolizer) {
  ARRAY_EACH (module, symbolizer->list)
    if (module->kind == MODULE_JIT) return true;
  return false;
}

static bool read_perf(struct input *input, const struct read_options *asked, struct trace *trace,
                      struct error *error) {
  struct read_options options = *asked;
  AUTO(perf_recording_free) struct perf_recording recording;
  if (!perf_recording_open(&recording, input, &options, trace, error)) return false;
  // A sample in an interpreter counts for the script's function, which is among its callers.
  if (options.needs & NEED_SYMBOLS && has_generated_code(&recording.symbolizer))
    options.needs |= NEED_CALLERS;
  if (!perf_read_samples(&recording, error)) return false;
  if (recording.has_switches) perf_find_states(&recording, input->window);
  if (options.needs & NEED_COMMAND_LINES) perf_load_command_lines(&recording);
  if (options.needs & NEED_SYMBOLS)
    symbolizer_name_frames(&recording.symbolizer, options.threads, !options.keeps_interpreter);
  if ((options.needs & NEED_STACKS) == NEED_STACKS) perf_judge_stacks(&recording);
  return true;
}

const struct reader perf_reader = {
    .name = "perf",
    .description = "perf.data from Linux perf or Android's simpleperf",
    .recognises = recognises,
    .whole_of = whole_of,
    .read = read_perf,
};
