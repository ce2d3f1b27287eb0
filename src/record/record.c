// A recording is set up, begins, is watched until something ends it, and is then saved. A failure before it
// begins leaves nothing behind. After that, every remaining step is tried and the first failure is reported.
#include "record/record.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/numbers.h"
#include "base/units.h"
#include "record/interrupt.h"
#include "record/source.h"

#define WAKE_INTERVAL (100 * MILLISECOND)
#define POLL_INTERVAL (500 * MILLISECOND) // each poll runs a shell on the machine that is being measured
#define COMMAND_GRACE (3 * SECOND)

struct recording {
  const struct record_plan *plan;
  char *folder;
  struct manifest manifest;
  struct device device;
  ARRAY(struct source_run) runs;
  bool time_was_up, failed;
  struct error *first_failure;
};

static void add_failure(struct recording *recording, const struct error *error) {
  if (recording->failed)
    recording->plan->tell("also: %s", error->message);
  else
    *recording->first_failure = *error;
  recording->failed = true;
}

static char *default_name(int attempt) {
  char stamp[32];
  struct tm parts;
  strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &parts));
  return attempt == 1 ? memory_format("sonde-%s", stamp) : memory_format("sonde-%s-%d", stamp, attempt);
}

// mkdir claims the name, so two recordings can never share a folder.
static bool claim_folder(struct recording *recording, struct error *error) {
  const char *wanted = recording->plan->output;
  for (int attempt = 1;; attempt++) {
    AUTO_FREE char *path = wanted ? memory_copy_text(wanted) : default_name(attempt);
    if (mkdir(path, 0777) == 0) {
      recording->folder = memory_copy_text(path);
      return true;
    }
    if (errno != EEXIST) return FAIL_SYSTEM(error, "%s: cannot make the capture folder", path);
    if (!wanted) continue;
    error_set(error, "%s already exists, and a capture is never overwritten", path);
    return FAIL_FIX(error, "choose another name with -o, or remove it");
  }
}

static void describe_target(struct recording *recording) {
  const struct device *device = &recording->device;
  struct manifest_target target = {memory_copy_text(device->name),   memory_copy_text(device->address),
                                   memory_copy_text(device->model),  memory_copy_text(device->system),
                                   memory_copy_text(device->kernel), memory_copy_text(device->architecture)};
  ARRAY_PUSH(target.boots, (struct manifest_boot){memory_copy_text(device->boot)});
  ARRAY_EACH (source, recording->plan->sources)
    ARRAY_PUSH(target.sources,
               (struct manifest_source){.name = memory_copy_text((*source)->name),
                                        .boot = memory_copy_text(device->boot),
                                        .folder = path_join(device->name, (*source)->name),
                                        .symbols = path_join(device->name, "symbols"),
                                        .unfetched = path_join(device->folder, (*source)->name)});
  ARRAY_PUSH(recording->manifest.targets, target);
  for (char *const *word = recording->plan->command; word && *word; word++)
    text_list_add(&recording->manifest.command, *word);
}

static bool prepare_sources(struct recording *recording, struct error *error) {
  const struct record_plan *plan = recording->plan;
  for (size_t i = 0; i < plan->sources.count; i++) {
    struct manifest_source *entry = &ARRAY_LAST(recording->manifest.targets).sources.items[i];
    ARRAY_PUSH(recording->runs, (struct source_run){plan->sources.items[i], plan, &recording->device, entry,
                                                    .work = memory_copy_text(entry->unfetched),
                                                    .folder = path_join(recording->folder, entry->folder),
                                                    .symbols = path_join(recording->folder, entry->symbols),
                                                    .logs = memory_format("%s/%s/logs", recording->folder,
                                                                          recording->device.name)});
    struct source_run *run = &ARRAY_LAST(recording->runs);
    if (!folder_make_all(run->folder, error) || !folder_make_all(run->symbols, error) ||
        !folder_make_all(run->logs, error) || !run->source->prepare(run, error))
      return false;
  }
  return true;
}

static void read_clocks(struct recording *recording) {
  struct device_time now = recording->device.transport->read_clocks(&recording->device);
  struct manifest_boot *boot = &ARRAY_LAST(ARRAY_LAST(recording->manifest.targets).boots);
  ARRAY_PUSH(boot->clock, (struct clock_reading){now.monotonic, now.wall, now.host_wall, now.uncertainty});
}

static bool begin(struct recording *recording, struct error *error) {
  const struct record_plan *plan = recording->plan;
  struct device *device = &recording->device;
  if (!claim_folder(recording, error) || !device_open(device, plan->address, error)) return false;
  describe_target(recording);
  if (!prepare_sources(recording, error)) return false;
  if (plan->command && !device->transport->launch(device, plan->command, error)) return false;
  read_clocks(recording);
  ARRAY_EACH (run, recording->runs) {
    run->started = run->source->start(run, error);
    if (!run->started) return false;
  }
  if (!manifest_save(&recording->manifest, recording->folder, error)) return false;
  if (interrupt_arrived()) return FAIL(error, "interrupted before the recording began");
  if (plan->duration)
    plan->tell("recording into %s for %s", recording->folder, format_duration(plan->duration).text);
  else
    plan->tell("recording into %s; Ctrl-C ends it", recording->folder);
  return !plan->command || process_release(&device->command, error);
}

static void abandon(struct recording *recording) {
  struct error ignored; // the reason for giving up matters more
  process_end(&recording->device.command, COMMAND_GRACE);
  ARRAY_EACH (run, recording->runs)
    if (run->started) run->source->stop(run, &ignored);
  if (recording->folder) path_remove_all(recording->folder);
  free(recording->folder);
  recording->folder = NULL;
}

// A source may see the command end a moment before Sonde does, but not a whole poll before.
static void notice_early_end(struct recording *recording, struct source_run *run) {
  if (!recording->plan->command || recording->plan->pids.count || run->end_noticed) return;
  run->end_noticed = true;
  NOTE_WARNING(&run->entry->notes, "source_ended_early", 1,
               "%s ended before the command did, so the rest of the run is missing", run->source->name);
  recording->plan->tell("%s has ended; the command runs on unrecorded", run->source->name);
}

// Returns whether any still records.
static bool poll_sources(struct recording *recording) {
  bool any = false;
  ARRAY_EACH (run, recording->runs) {
    struct error error;
    if (run->ended) {
      notice_early_end(recording, run);
    } else if (!run->source->poll(run, &run->ended, &error)) {
      add_failure(recording, &error);
      run->ended = true;
    }
    any |= !run->ended;
  }
  return any;
}

// A profiler that gives up is no reason to end the user's command.
static void watch(struct recording *recording) {
  const struct record_plan *plan = recording->plan;
  int64_t now = time_now(CLOCK_MONOTONIC), next_poll = now + POLL_INTERVAL;
  int64_t deadline = plan->duration ? saturating_add(now, plan->duration) : INT64_MAX;
  while (!interrupt_arrived() && !process_has_ended(&recording->device.command)) {
    now = time_now(CLOCK_MONOTONIC);
    recording->time_was_up = now >= deadline;
    if (recording->time_was_up) return;
    if (now < next_poll) {
      interrupt_sleep(MIN(WAKE_INTERVAL, deadline - now));
      continue;
    }
    if (!poll_sources(recording) && !plan->command) return;
    next_poll = time_now(CLOCK_MONOTONIC) + POLL_INTERVAL;
  }
}

static void fetch(struct recording *recording, struct source_run *run) {
  struct error error;
  if (!run->source->fetch(run, &error)) {
    if (recording->device.keep_folder)
      error_set_fix(&error, "the recorded data is safe in %s on %s: move it to a disk with room", run->work,
                    recording->device.address);
    add_failure(recording, &error);
  }
  if (recording->device.keep_folder) return;
  free(run->entry->unfetched);
  run->entry->unfetched = NULL;
}

static void save(struct recording *recording) {
  struct error error;
  ARRAY_EACH (run, recording->runs)
    if (!run->source->stop(run, &error)) add_failure(recording, &error);
  read_clocks(recording);
  ARRAY_EACH (run, recording->runs) fetch(recording, run);
  recording->manifest.status = recording->failed ? CAPTURE_FAILED : CAPTURE_COMPLETE;
  if (!manifest_save(&recording->manifest, recording->folder, &error)) add_failure(recording, &error);
}

// Returns the status to pass on.
static int settle_command(struct recording *recording) {
  struct process *command = &recording->device.command;
  if (!recording->plan->command || process_has_ended(command)) return command->status;
  if (recording->plan->keep_running) {
    recording->plan->tell("the command runs on, with pid %" PRId64, recording->device.command_pid);
    return 0;
  }
  process_end(command, COMMAND_GRACE);
  return recording->time_was_up ? 0 : command->status;
}

static void free_run(struct source_run *run) {
  char *paths[] = {run->work, run->folder, run->symbols, run->logs};
  for (size_t i = 0; i < COUNT_OF(paths); i++) free(paths[i]);
}

bool record_run(const struct record_plan *plan, struct record_result *result, struct error *error) {
  struct recording recording = {plan, .first_failure = error};
  *result = (struct record_result){0};
  interrupt_catch();
  if (begin(&recording, error)) {
    watch(&recording);
    save(&recording);
    result->status = settle_command(&recording);
    ARRAY_EACH (run, recording.runs) notes_merge(&result->notes, &run->entry->notes);
  } else {
    recording.failed = true;
    abandon(&recording);
  }
  struct error closing;
  if (!device_close(&recording.device, &closing)) add_failure(&recording, &closing);
  interrupt_release();
  result->folder = recording.folder;
  ARRAY_EACH (run, recording.runs) free_run(run);
  ARRAY_FREE(recording.runs);
  manifest_free(&recording.manifest);
  return !recording.failed;
}

void record_result_free(struct record_result *result) {
  free(result->folder);
  notes_free(&result->notes);
}
