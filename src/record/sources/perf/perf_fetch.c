// Bringing perf's files into the capture, with the symbols that they need.
#include "record/sources/perf/perf.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/threads.h"
#include "read/perf/storing/flatten.h"
#include "read/perf/storing/trim.h"
#include "record/sources/perf/binaries.h"
#include "record/sources/perf/options.h"
#include "record/sources/perf/sampler.h"

// Trimming reads all chunks at once, which a very long recording may not have the memory for.
enum { MOST_CHUNK_BYTES_TRIMMED = 512 << 20 };

static bool is_restoring(const struct source_run *run) { return !run->plan->sources.count; }

// The names come from the device, which must not get to choose where they lead.
static bool is_data_name(struct span name) {
  int64_t stamp;
  return span_take_prefix(&name, SAMPLER_DATA) &&
         (!name.size || (span_take_prefix(&name, ".") && span_to_int(name, &stamp)));
}

static struct input input_of(const struct source_run *run) {
  return (struct input){memory_copy_text(run->folder), reader_named("perf"),
                        .symbols = memory_copy_text(run->symbols)};
}

static bool list_stored(const struct source_run *run, text_list *files, struct error *error) {
  AUTO(text_list_free) text_list names = {0};
  bool ok = folder_list(run->folder, &names, error);
  ARRAY_EACH (name, names)
    if (is_data_name(span_of(*name))) ARRAY_PUSH(*files, path_join(run->folder, *name));
  return ok;
}

struct symbol_pass {
  bool is_readable;
  bool learned; // so the files may now read differently
};

// A file that cannot be read needs no symbols, and reports will say what is wrong with it.
static bool store_symbols_once(struct source_run *run, struct input *input, struct symbol_pass *outcome,
                               struct error *error) {
  const struct read_options options = {NEED_FRAMES | NEED_CALLERS, threads_available(),
                                       .is_own_recording = true};
  AUTO(trace_free) struct trace trace;
  outcome->learned = false;
  if (!(outcome->is_readable = input_load(input, &options, &trace, error))) return true;
  perf_note_events(run, &trace);
  return symbols_store(run, &trace, &outcome->learned, error) && perf_claim_jit_maps(run, &trace, error);
}

// A DWARF stack unwinds only as far as its binaries are at hand, so each one fetched can reveal another.
static bool store_symbols(struct source_run *run, struct input *input, struct error *error) {
  bool may_unwind = is_restoring(run) || perf_unwinds_when_stored(run) ||
                    sampling_of(run->plan)->call_graph == CALL_GRAPH_DWARF;
  for (struct symbol_pass pass; store_symbols_once(run, input, &pass, error);)
    if (!pass.learned || !may_unwind) return true;
  return false;
}

static bool write_flattened(struct input *input, const char *path, struct flattened *result,
                            struct error *error) {
  struct output output;
  if (!output_open(&output, path, error)) return false;
  fchmod(output.descriptor, CAPTURE_FILE_MODE); // not every file system has modes
  if (perf_flatten(input, &output, result, error)) return output_commit_durably(&output, SPAN(""), error);
  output_abandon(&output);
  return false;
}

// The original stays until its replacement is on the disk and has been read back.
static bool keep_flattened(struct source_run *run, const char *flat, const char *original,
                           const struct flattened *result, struct error *error) {
  if (rename(flat, original) != 0) return FAIL_SYSTEM(error, "%s: cannot write it", original);
  notes_merge(&run->entry.notes, &result->notes);
  if (!result->has_new_mappings) strings_add_text(&perf_state(run)->quiet_chunks, original);
  return perf_store_command_lines(run, buffer_span(&result->command_lines), error);
}

// The original is the input's last file. Each pass unwinds as far as the binaries at hand allow. This
// machine's own are all at hand from the start, but another's debug files may add rules.
static bool unwind_and_replace(struct source_run *run, struct input *input, const char *flat,
                               struct error *error) {
  char *original = ARRAY_LAST(input->files);
  for (;;) {
    AUTO(flattened_free) struct flattened result = {0};
    if (!write_flattened(input, flat, &result, error)) break;
    struct symbol_pass pass;
    ARRAY_LAST(input->files) = (char *)flat;
    bool ok = store_symbols_once(run, input, &pass, error);
    ARRAY_LAST(input->files) = original;
    if (!ok) return false;
    if (!pass.is_readable) break;
    if (!pass.learned || (device_is_local(run->device) && !result.lacked_files))
      return keep_flattened(run, flat, original, &result, error);
  }
  NOTE(&run->entry.notes, stack_copies_kept, 1,
       "%s still holds copies of stacks, with any secrets in them, as they could not be unwound: %s",
       path_name(original), error->message);
  return store_symbols(run, input, error);
}

// Only earlier chunks tell what the command's children had mapped.
static bool drop_stack_copies(struct source_run *run, const char *path, struct error *error) {
  AUTO(text_list_free) text_list stored = {0};
  if (!list_stored(run, &stored, error)) return false;
  AUTO(input_free) struct input input = input_of(run);
  ARRAY_EACH (file, stored)
    if (strcmp(*file, path) != 0 && !strings_find(&perf_state(run)->quiet_chunks, span_of(*file)))
      text_list_add(&input.files, *file);
  text_list_add(&input.files, path);
  AUTO_FREE char *flat = path_join(run->folder, ".sonde-unwound");
  bool ok = unwind_and_replace(run, &input, flat, error);
  unlink(flat);
  return ok;
}

static bool drops_stack_copies(struct source_run *run) {
  AUTO_FREE char *mark = path_join(run->work, "unwind");
  return is_restoring(run) ? device_call(run->device, "", WORDS("test", "-e", mark), NULL, &(struct error){0})
                           : perf_unwinds_when_stored(run);
}

// Symbols are fetched with each chunk, since the device may be gone by the end.
static bool store_file(struct source_run *run, const char *name, struct error *error) {
  AUTO_FREE char *from = path_join(run->work, name), *to = path_join(run->folder, name);
  if (device_download(run->device, from, to, error) != DOWNLOAD_DONE) return false;
  text_list_add(&run->chunks, to);
  perf_state(run)->files_stored++;
  AUTO(input_free) struct input input = input_of(run);
  text_list_add(&input.files, to);
  bool unwinds = drops_stack_copies(run) && perf_file_has_stack_copies(to);
  return (unwinds ? drop_stack_copies(run, to, error) : store_symbols(run, &input, error)) &&
         device_call(run->device, "", WORDS("rm", "-f", "--", from), NULL, error);
}

bool perf_store_files(struct source_run *run, struct span names, struct error *error) {
  while (names.size) {
    struct span line = span_take_until(&names, '\n');
    AUTO_FREE char *name = span_copy(line);
    if (is_data_name(line) && !store_file(run, name, error)) return false;
  }
  return true;
}

// A file is left with its copies when Sonde is killed, or the link fails, while it is being unwound.
static bool drop_remaining_copies(struct source_run *run, const text_list *files, struct error *error) {
  if (notes_find(&run->entry.notes, NOTE_stack_copies_kept) || !drops_stack_copies(run)) return true;
  ARRAY_EACH (file, *files)
    if (perf_file_has_stack_copies(*file) && !drop_stack_copies(run, *file, error)) return false;
  return true;
}

// A chunk that --on-chunk has moved away still needs its symbols, and `sonde restore` cannot know of those.
static bool can_trim(const struct source_run *run, const text_list *files) {
  int64_t bytes = 0;
  struct stat status;
  ARRAY_EACH (file, *files) bytes += stat(*file, &status) == 0 ? status.st_size : 0;
  ARRAY_EACH (word, run->entry.command)
    if (span_starts_with(span_of(*word), "--switch-output"))
      return !is_restoring(run) && files->count && files->count == perf_state(run)->files_stored &&
             bytes <= MOST_CHUNK_BYTES_TRIMMED;
  return files->count == 1;
}

// Chunks of a whole machine each describe every process. Other chunks know of children only through earlier
// ones.
bool perf_finish_storing(struct source_run *run, struct error *error) {
  AUTO(input_free) struct input input = input_of(run);
  if (!list_stored(run, &input.files, error) || !drop_remaining_copies(run, &input.files, error))
    return false;
  bool has_more_to_show = input.files.count > 1 && !text_list_contains(&run->entry.command, "--all-cpus");
  if (has_more_to_show && !store_symbols(run, &input, error)) return false;
  if (can_trim(run, &input.files)) perf_trim_symbols(&input, device_is_local(run->device), &run->entry.notes);
  return true;
}
