#include "capture/contents.h"

#include "base/files.h"
#include "capture/manifest.h"

bool capture_recognises(const char *folder) { return manifest_present(folder); }

static clock_points correction_for(const struct manifest_target *target, const char *boot_id) {
  clock_points correction = {0};
  bool differs = false;
  ARRAY_EACH (boot, target->boots) {
    if (strcmp(boot->id, boot_id) != 0) continue;
    ARRAY_EACH (reading, boot->clock) {
      clock_add_point(&correction, reading->wall, reading->host_wall);
      differs |= reading->wall != reading->host_wall;
    }
  }
  if (!differs) ARRAY_FREE(correction);
  return correction;
}

static struct captured describe(const struct manifest *manifest, const struct manifest_target *target,
                                const struct manifest_source *source) {
  struct captured captured = {memory_copy_text(source->folder),
                              source->symbols ? memory_copy_text(source->symbols) : NULL,
                              correction_for(target, source->boot)};
  notes_merge(&captured.notes, &source->notes);
  NOTE_WARNING(&captured.notes, "capture_unfinished", manifest->status == CAPTURE_RECORDING,
               "the recording is still running, or Sonde was killed, so data and symbols may be missing");
  NOTE_WARNING(&captured.notes, "capture_failed", manifest->status == CAPTURE_FAILED,
               "the recording failed, and the capture holds only what could be saved");
  return captured;
}

static bool holds_files(const char *capture, const struct manifest_source *source) {
  AUTO_FREE char *folder = path_join(capture, source->folder);
  text_list names = {0};
  struct error ignored;
  bool any = folder_list(folder, &names, &ignored) && names.count;
  text_list_free(&names);
  return any;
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
  struct manifest manifest;
  bool ok = manifest_load(&manifest, folder, error) && check_fetched(&manifest, folder, error);
  if (ok)
    ARRAY_EACH (target, manifest.targets)
      ARRAY_EACH (source, target->sources) ARRAY_PUSH(*list, describe(&manifest, target, source));
  manifest_free(&manifest);
  return ok;
}

void captured_list_free(captured_list *list) {
  ARRAY_EACH (captured, *list) {
    free(captured->folder);
    free(captured->symbols);
    ARRAY_FREE(captured->correction);
    notes_free(&captured->notes);
  }
  ARRAY_FREE(*list);
}
