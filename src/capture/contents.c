#include "capture/contents.h"

#include <inttypes.h>

#include "base/files.h"
#include "base/numbers.h"
#include "capture/manifest.h"

static void add_reading(struct clock_correction *correction, const struct clock_reading *reading) {
  if (reading->wall != CLOCK_UNREAD)
    clock_add_point(&correction->from_wall, reading->wall, reading->host_wall);
  if (reading->monotonic != CLOCK_UNREAD)
    clock_add_point(&correction->from_monotonic, reading->monotonic, reading->host_wall);
}

static int64_t least_offset_of(const struct manifest_boot *boot) {
  int64_t least = TIME_LIMIT;
  ARRAY_EACH (reading, boot->clock) {
    if (reading->wall == CLOCK_UNREAD || reading->monotonic == CLOCK_UNREAD) continue;
    int64_t offset = saturating_subtract(reading->wall, reading->monotonic);
    least = MIN(least, time_clamp(saturating_subtract(offset, reading->uncertainty)));
  }
  return least == TIME_LIMIT ? 0 : least;
}

static void find_correction(const struct manifest_target *target, const char *boot_id,
                            struct captured *captured) {
  struct clock_correction *correction = &captured->correction;
  bool differs = false;
  ARRAY_EACH (boot, target->boots) {
    if (strcmp(boot->id, boot_id) != 0) continue;
    correction->least_offset = least_offset_of(boot);
    ARRAY_EACH (reading, boot->clock) {
      add_reading(correction, reading);
      differs |= reading->wall != reading->host_wall;
    }
  }
  if (!differs) clock_correction_free(correction);
  NOTE(&captured->notes, clock_unread,
       differs && !correction->from_wall.count && !correction->from_monotonic.count,
       "the clocks of %s could not be read, so its times are not corrected", target->address);
}

// The notes also reach the gate when the command left no profile to carry its outcome.
static void take_outcome(const struct manifest_outcome *outcome, struct captured *captured) {
  bool finished = outcome->kind == OUTCOME_FINISHED;
  if (finished && outcome->elapsed != UNKNOWN)
    captured->command = (struct command_run){true, outcome->elapsed, outcome->status};
  NOTE(&captured->notes, command_failed, finished && outcome->status,
       "the command exited with status %" PRId64, outcome->status);
  NOTE(&captured->notes, command_cut_short, outcome->kind == OUTCOME_CUT_SHORT,
       "the command had not finished when the recording ended");
}

static struct captured describe(const struct manifest *manifest, const struct manifest_target *target,
                                const struct manifest_source *source) {
  struct captured captured = {memory_copy_text(source->folder),
                              source->symbols ? memory_copy_text(source->symbols) : NULL};
  captured.window = (struct recording_window){source->began, source->ended};
  find_correction(target, source->boot, &captured);
  notes_merge(&captured.notes, &source->notes);
  take_outcome(&target->outcome, &captured);
  NOTE(&captured.notes, capture_unfinished, manifest->status == CAPTURE_RECORDING,
       "the recording is still running, or Sonde was killed, so data and symbols may be missing");
  NOTE(&captured.notes, capture_failed, manifest->status == CAPTURE_FAILED,
       "the recording failed, and the capture holds only what could be saved");
  return captured;
}

static bool holds_files(const char *capture, const struct manifest_source *source) {
  AUTO_FREE char *folder = path_join(capture, source->folder);
  AUTO(text_list_free) text_list names = {0};
  struct error ignored;
  return folder_list(folder, &names, &ignored) && names.count;
}

// A capture with nothing in it yet says where its data is.
static bool check_fetched(const struct manifest *manifest, const char *folder, struct error *error) {
  bool waiting = false;
  ARRAY_EACH (target, manifest->targets)
    ARRAY_EACH (source, target->sources) {
      if (!source->unfetched || holds_files(folder, source)) return true;
      waiting = true;
      error_set(error, "%s: the recording is still running, or its data was never fetched", folder);
      error_set_fix(error, "once it has ended, sonde restore fetches %s from %s", source->unfetched,
                    target->address);
    }
  return !waiting;
}

bool capture_contents(const char *folder, captured_list *list, struct error *error) {
  AUTO(manifest_free) struct manifest manifest;
  bool ok = manifest_load(&manifest, folder, error) && check_fetched(&manifest, folder, error);
  if (ok)
    ARRAY_EACH (target, manifest.targets)
      ARRAY_EACH (source, target->sources) ARRAY_PUSH(*list, describe(&manifest, target, source));
  return ok;
}

void captured_list_free(captured_list *list) {
  ARRAY_EACH (captured, *list) {
    free(captured->folder);
    free(captured->symbols);
    clock_correction_free(&captured->correction);
    notes_free(&captured->notes);
  }
  ARRAY_FREE(*list);
}
