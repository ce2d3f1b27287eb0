// Copying from the device what is needed to name the code that a recording hit.
#include <inttypes.h>

#include "base/files.h"
#include "read/names/runtimes.h"
#include "record/sources/perf/binaries.h"
#include "record/sources/perf/perf.h"

static bool store_kernel_symbols(struct source_run *run, struct error *error) {
  const char *path = "/proc/kallsyms";
  if (!binaries_try_once(run, path, "")) return true;
  AUTO_FREE char *stored = path_join(run->symbols, path);
  if (run->rebooted && !path_is_file(stored))
    error_set(error, "the kernel: the device has rebooted, and its addresses have changed");
  enum download result = run->rebooted && !path_is_file(stored) ? DOWNLOAD_UNREADABLE
                                                                : binaries_store_file(run, path, path, error);
  if (result == DOWNLOAD_UNREADABLE) binaries_note_not_stored(run, error);
  return result != DOWNLOAD_FAILED;
}

// Most runtimes write no map. The reader says so where one is missed. A map grows, so it is fetched each
// time.
static bool store_jit_map(struct source_run *run, const char *path, struct error *error) {
  if (!path_stays_inside(path)) return true;
  AUTO_FREE char *stored = path_join(run->symbols, path),
                 *collected = memory_format("%s/" COLLECTED_JIT_MAPS "/%s", run->work, path_name(path));
  bool may_be_collected = perf_state(run)->has_jit_maps || !run->plan->sources.count;
  const char *origins[] = {run->rebooted ? NULL : path, may_be_collected ? collected : NULL};
  enum download result = DOWNLOAD_UNREADABLE;
  for (size_t i = 0; i < COUNT_OF(origins) && result == DOWNLOAD_UNREADABLE; i++)
    if (origins[i])
      result = path_is_file(stored) ? device_download(run->device, origins[i], stored, error)
                                    : binaries_store_file(run, origins[i], path, error);
  AUTO_FREE char *version = memory_format("as of file %zu", perf_state(run)->files_stored);
  if (result == DOWNLOAD_DONE) binaries_try_once(run, path, version);
  return result != DOWNLOAD_FAILED;
}

static bool store_every_jit_map(struct source_run *run, const struct trace *trace, struct error *error) {
  ARRAY_EACH (group, trace->groups) {
    AUTO_FREE char *path = memory_format("/tmp/perf-%" PRId64 ".map", group->pid);
    if (group->pid > 0 && !store_jit_map(run, path, error)) return false;
  }
  return true;
}

static bool store_module(struct source_run *run, const struct trace *trace, const struct module *module,
                         struct error *error) {
  struct span name = trace_span(trace, module->path);
  const char *path = trace_text(trace, module->path), *build_id = trace_text(trace, module->build_id);
  if (module->kernel) return store_kernel_symbols(run, error);
  if (module_is_generated(name)) return store_jit_map(run, path, error);
  // Generated code in a named mapping does not say whose it is.
  if (span_starts_with(name, "/memfd:") || span_starts_with(name, "[anon:"))
    return store_every_jit_map(run, trace, error);
  bool is_file = span_is(name, VDSO) || (path[0] == '/' && path[1] != '/');
  return !is_file || module->inode || binaries_store(run, path, build_id, error);
}

bool symbols_store(struct source_run *run, const struct trace *trace, bool *learned, struct error *error) {
  size_t tried = strings_count(&perf_state(run)->symbols_tried);
  ARRAY_EACH (module, trace->stacks.modules)
    if (!store_module(run, trace, module, error)) return false;
  *learned = strings_count(&perf_state(run)->symbols_tried) > tried;
  return inodes_store(run, trace, learned, error);
}
