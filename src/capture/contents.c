#include "capture/contents.h"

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

bool capture_contents(const char *folder, captured_list *list, struct error *error) {
  struct manifest manifest;
  bool ok = manifest_load(&manifest, folder, error);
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
