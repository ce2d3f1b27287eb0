#include "record/sources/perf/binaries.h"

#include <inttypes.h>

#include "base/files.h"
#include "record/sources/perf/perf.h"
#include "symbols/binary.h"

bool binaries_try_once(struct source_run *run, const char *path, const char *version) {
  size_t before = strings_count(&perf_state(run)->symbols_tried);
  strings_format(&perf_state(run)->symbols_tried, "%s %s", version, path);
  return strings_count(&perf_state(run)->symbols_tried) > before;
}

enum download binaries_store_file(struct source_run *run, const char *from, const char *path,
                                  struct error *error) {
  if (!path_stays_inside(path)) {
    error_set(error, "%s: its path leads out of the capture", path);
    return DOWNLOAD_UNREADABLE;
  }
  AUTO_FREE char *stored = path_join(run->symbols, path), *folder = path_folder(stored);
  if (path_is_file(stored)) return DOWNLOAD_DONE;
  if (!folder_make_all(folder, error)) return DOWNLOAD_FAILED;
  enum download result = device_download(run->device, from, stored, error);
  if (result != DOWNLOAD_DONE) path_remove_with_folders(stored, run->symbols);
  return result;
}

// Stores `from` as `path` if it is an ELF file of the expected build, and then opens it as `file`.
static enum download store_elf(struct source_run *run, const char *from, const char *path,
                               const struct build_id *expected, struct elf_file **file, struct error *error) {
  AUTO_FREE char *stored = path_join(run->symbols, path);
  bool was_there = path_is_file(stored);
  enum download result = binaries_store_file(run, from, path, error);
  if (result != DOWNLOAD_DONE) return result;
  *file = elf_file_open(stored);
  if (*file && (!expected->size || build_id_equal(expected, &(*file)->build_id))) return DOWNLOAD_DONE;
  error_set(error, "%s: %s", path,
            *file ? "it is not the build that ran (its build id differs)" : "it is not an ELF file");
  elf_file_close(*file);
  *file = NULL;
  if (!was_there) path_remove_with_folders(stored, run->symbols);
  return DOWNLOAD_UNREADABLE;
}

static enum download store_shared_debug_file(struct source_run *run, const struct elf_file *file,
                                             struct error *error) {
  struct build_id id;
  AUTO_FREE char *path = binary_shared_debug_path(file, &id);
  struct elf_file *shared = NULL;
  enum download result = path ? store_elf(run, path, path, &id, &shared, error) : DOWNLOAD_DONE;
  elf_file_close(shared);
  return result == DOWNLOAD_FAILED ? DOWNLOAD_FAILED : DOWNLOAD_DONE;
}

static bool store_debug_file(struct source_run *run, const struct elf_file *binary, const char *path,
                             struct error *error) {
  AUTO(text_list_free) text_list paths = {0};
  binary_debug_paths(binary, path, &paths);
  enum download result = DOWNLOAD_UNREADABLE;
  ARRAY_EACH (candidate, paths) {
    struct elf_file *debug = NULL;
    if (**candidate == '/') result = store_elf(run, *candidate, *candidate, &binary->build_id, &debug, error);
    if (debug) result = store_shared_debug_file(run, debug, error);
    elf_file_close(debug);
    // With no build id every candidate is kept, and the reader picks by checksum.
    if (result == DOWNLOAD_FAILED || (result == DOWNLOAD_DONE && binary->build_id.size)) break;
  }
  return result != DOWNLOAD_FAILED;
}

static void add_process_origins(text_list *origins, int64_t pid, const char *path) {
  ARRAY_PUSH(*origins, memory_format("/proc/%" PRId64 "/root%s", pid, path));
  ARRAY_PUSH(*origins, memory_format("/proc/%" PRId64 "/exe", pid));
}

void binaries_add_origins(const struct source_run *run, const char *path, text_list *origins) {
  text_list_add(origins, path);
  ARRAY_EACH (pid, run->plan->pids) add_process_origins(origins, *pid, path);
  if (run->command->state == COMMAND_RUNNING) add_process_origins(origins, run->command->pid, path);
}

static void list_origins(struct source_run *run, const char *path, bool has_build_id, text_list *origins) {
  struct device *device = run->device;
  if (strcmp(path, VDSO) == 0) {
    struct error ignored; // the download then fails, and that is noted
    ARRAY_PUSH(*origins, path_join(run->work, "vdso"));
    device_call(device, "", WORDS("device_copy_vdso", origins->items[0]), NULL, &ignored);
  } else if (has_build_id) {
    binaries_add_origins(run, path, origins);
  } else {
    text_list_add(origins, path);
  }
}

void binaries_note_not_stored(struct source_run *run, const struct error *cause) {
  NOTE(&run->entry.notes, symbols_not_stored, 1, "the capture lacks the symbols of %s", cause->message);
}

bool binaries_store(struct source_run *run, const char *path, const char *build_id, struct error *error) {
  if (!binaries_try_once(run, path, build_id)) return true;
  struct build_id expected = build_id_from_hex(span_of(build_id));
  AUTO_FREE char *stored = path_join(run->symbols, path);
  bool unproven = !expected.size && !path_is_file(stored) && strcmp(path, VDSO) != 0;
  AUTO(text_list_free) text_list origins = {0};
  list_origins(run, path, expected.size, &origins);
  struct elf_file *file = NULL;
  struct error first_cause = {0};
  enum download result = DOWNLOAD_UNREADABLE;
  for (size_t i = 0; i < origins.count && result == DOWNLOAD_UNREADABLE; i++) {
    result = store_elf(run, origins.items[i], path, &expected, &file, error);
    if (i == 0 && result == DOWNLOAD_UNREADABLE) first_cause = *error;
  }
  if (result == DOWNLOAD_UNREADABLE) binaries_note_not_stored(run, &first_cause);
  if (!file) return result != DOWNLOAD_FAILED;
  NOTE(&run->entry.notes, stored_unproven, unproven,
       "the recording has no build id or inode for %s, so it was stored as it was when the recording ended",
       path);
  bool ok =
      store_debug_file(run, file, path, error) && store_shared_debug_file(run, file, error) == DOWNLOAD_DONE;
  elf_file_close(file);
  return ok;
}
