#include "record/source.h"

#include <inttypes.h>

#include "base/files.h"

#define AS_ROW(name) &name##_source,
const struct source *const sources[] = {SOURCES(AS_ROW)};
const size_t source_count = COUNT_OF(sources);

const struct source *source_for(const struct device *device, const char *name) {
  for (size_t i = 0; i < source_count; i++)
    if (strcmp(sources[i]->name, name) == 0)
      return device->is_android && sources[i]->on_android ? sources[i]->on_android : sources[i];
  return NULL;
}

bool plan_has_source(const struct record_plan *plan, const struct source *wanted) {
  ARRAY_EACH (source, plan->sources)
    if (*source == wanted) return true;
  return false;
}

bool source_run_open(struct source_run *run, struct manifest_source entry, const char *capture,
                     const char *target, struct error *error) {
  run->entry = entry;
  run->source = source_for(run->device, entry.name);
  run->rebooted = strcmp(entry.boot, run->device->boot) != 0;
  run->work = path_join(run->device->folder, entry.name);
  run->folder = path_join(capture, entry.folder);
  run->symbols = path_join(capture, entry.symbols ? entry.symbols : entry.folder);
  // A source that started again has a suffix on its folder, and its logs take the same.
  const char *suffix = strchr(path_name(entry.folder), '.');
  run->logs = memory_format("%s/%s/logs%s", capture, target, suffix ? suffix : "");
  if (!run->source) {
    error_set(error, "it was recorded with %s, which this Sonde does not know", entry.name);
    return FAIL_FIX(error, "use the Sonde that made the recording");
  }
  run->state = memory_zeroed(1, run->source->state_size);
  return folder_make_all(run->folder, error) && folder_make_all(run->symbols, error) &&
         folder_make_all(run->logs, error);
}

bool source_run_check_pids(const struct source_run *run, const char *finder, struct error *error) {
  ARRAY_EACH (pid, run->plan->pids) {
    AUTO_FREE char *stat = memory_format("/proc/%" PRId64 "/stat", *pid);
    if (device_call(run->device, "", WORDS("process_identify", stat), NULL, error)) continue;
    if (device_is_lost(run->device)) return false;
    error_set(error, "no process has the pid %" PRId64, *pid);
    return FAIL_FIX(error, "find it with `%s NAME`", finder);
  }
  return true;
}

char *source_run_pids(const struct source_run *run) {
  buffer pids = {0};
  ARRAY_EACH (pid, run->plan->pids) buffer_format(&pids, "%s%" PRId64, pids.count ? "," : "", *pid);
  if (!pids.count) buffer_add_int(&pids, run->command->pid);
  return buffer_text(&pids);
}

// The name may come from the device, which must not get to choose where it leads.
bool source_run_store(struct source_run *run, const char *from, const char *name, bool is_chunk,
                      struct error *error) {
  if (*name == '/' || !path_stays_inside(name)) return FAIL(error, "the device named a file %s", name);
  AUTO_FREE char *origin = path_join(from, name), *to = path_join(run->folder, name),
                 *folder = path_folder(to);
  if (path_is_file(to)) return true;
  if (!folder_make_all(folder, error) || device_download(run->device, origin, to, error) != DOWNLOAD_DONE)
    return false;
  if (is_chunk) text_list_add(&run->chunks, to);
  return true;
}

bool source_run_fetch(struct source_run *run, struct error *error) {
  bool ok = run->source->fetch(run, error);
  if (device_is_lost(run->device)) return false;
  // Whatever failed, there may be files that were never asked for.
  run->device->keep_folder |= !ok;
  if (!ok)
    return FAIL_FIX(error, "the recorded data is safe in %s on %s: make room, and run sonde restore",
                    run->work, run->device->address);
  free(run->entry.unfetched);
  run->entry.unfetched = NULL;
  return true;
}

void source_run_free(struct source_run *run) {
  char *paths[] = {run->work, run->folder, run->symbols, run->logs};
  for (size_t i = 0; i < COUNT_OF(paths); i++) free(paths[i]);
  manifest_source_free(&run->entry);
  text_list_free(&run->chunks);
  if (run->state && run->source->free_state) run->source->free_state(run->state);
  free(run->state);
}
