#include "load/inputs.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/files.h"
#include "base/scratch.h"
#include "capture/contents.h"
#include "capture/manifest.h"
#include "read/known_files.h"
#include "wire/archive.h"
#include "wire/database.h"
#include "wire/mangling.h"

// One file or folder on the way.
struct place {
  const char *path;
  const char *name; // differs from the path inside an archive
  bool named;       // by the user, so it must be a profile
  unsigned depth;   // in folders below the root
  const struct captured *captured;
  const char *symbols;
  note_list *notes;    // for the first input found
  const char *root;    // the path that the user gave, or where its archive is unpacked
  const char *archive; // the name of the one around it, or NULL
  bool is_only_file;   // of that archive, as CI services wrap an uploaded tar in a zip
  struct sha256 archive_stamp;
  struct error *refusal; // why something that was met cannot be used, to tell if nothing else can
};

static bool add_place(struct input_list *list, const struct place *place, struct error *error);

static bool is_new(struct input_list *list, const struct stat *status) {
  size_t known = list->seen.list.count;
  return keys_add(&list->seen, status->st_dev, status->st_ino) == known;
}

static bool can_reopen(const struct place *place, const struct stat *status) {
  return S_ISREG(status->st_mode) && strcmp(place->path, "-") != 0;
}

static void stamp_place(struct sha256 *stamp, const struct place *place, const struct stat *status) {
  if (place->archive) {
    input_stamp_text(stamp, place->archive_stamp.hex);
    input_stamp_text(stamp, place->name + strlen(place->archive));
  } else {
    input_stamp_file(stamp, place->path, status);
  }
}

static struct input *begin_input(struct input_list *list, const struct place *place,
                                 const struct reader *reader) {
  struct input input = {.name = memory_copy_text(place->name),
                        .reader = reader,
                        .named = place->named,
                        .captured = place->captured,
                        .operand = list->operands - 1};
  input.first_found = memory_copy_text(place->archive ? place->archive : place->name);
  if (place->symbols) input.symbols = memory_copy_text(place->symbols);
  if (place->captured) input.correction = clock_correction_copy(&place->captured->correction);
  if (place->captured) input.command = place->captured->command;
  if (place->captured) input.window = place->captured->window;
  ARRAY_PUSH(list->inputs, input);
  return &ARRAY_LAST(list->inputs);
}

// An input of several files goes by the name that they share.
static struct input *input_for(struct input_list *list, const struct place *place,
                               const struct reader *reader, struct span head) {
  AUTO_FREE char *whole = reader->whole_of ? reader->whole_of(place->name, head) : NULL;
  if (!whole) return begin_input(list, place, reader);
  string_id id = strings_add_text(&list->wholes, whole);
  ARRAY_EXTEND(list->input_by_whole, (size_t)id + 1, 0xFF);
  uint32_t *known = &list->input_by_whole.items[id];
  if (*known == NONE) {
    *known = (uint32_t)list->inputs.count;
    return begin_input(list, place, reader);
  }
  struct input *input = &list->inputs.items[*known];
  free(input->name);
  input->name = memory_copy_text(whole);
  return input;
}

static bool add_archive(struct input_list *list, const struct place *place, struct stream *stream,
                        const struct stat *status, struct error *error) {
  char *folder;
  if (!scratch_folder(&folder, error)) return FAIL_IN(error, "%s", place->name);
  ARRAY_PUSH(list->unpacked, folder);
  struct unpacked unpacked;
  if (!archive_unpack(stream, folder, &unpacked, error)) return FAIL_IN(error, "%s", place->name);
  NOTE(place->notes, cut_short, unpacked.cut_short,
       "%s is cut short or damaged; what could be unpacked was read", place->name);
  NOTE(place->notes, archive_links_skipped, (int64_t)unpacked.skipped,
       "links and special files in %s were skipped", place->name);
  struct place inside = *place;
  inside.path = inside.root = folder;
  inside.archive = place->name;
  inside.is_only_file = !place->archive && unpacked.files == 1;
  stamp_place(&inside.archive_stamp, place, status);
  return add_place(list, &inside, error);
}

static bool refuse_file(const struct place *place, const struct stream *stream, struct span head,
                        struct error *error) {
  reader_explain_refusal(head, error);
  if (stream_damage(stream) && !known_file_for(head)) {
    error_set(error, "%s, and %s comes before that", stream_damage(stream),
              head.size ? "no profile" : "nothing");
    error_set_fix(error, "check that the copy is whole");
  }
  return FAIL_IN(error, "%s", place->name);
}

static void note_skipped(const struct place *place, struct span head) {
  AUTO_FREE char *plain = path_without_compression(place->path);
  struct error cause;
  if (archive_recognises(head)) {
    NOTE(place->notes, archive_skipped, 1, "%s was skipped: to read an archive, name it", place->name);
  } else if (plain && reader_for(plain, head)) {
    if (path_is_file(plain)) return;
    NOTE(place->notes, file_unreadable, 1, "%s was skipped: decompress it, since it is known by its name",
         place->name);
    error_set(place->refusal, "%s: it is known by its name, which compressing it changed", place->name);
    error_set_fix(place->refusal, "decompress it, and the files beside it");
  } else if (reader_expects_profile(plain ? plain : place->name, head)) {
    reader_explain_refusal(head, &cause);
    NOTE(place->notes, file_unreadable, 1, "%s was skipped: %s", place->name, cause.message);
  }
}

// As zstd and gzip -k leave them.
static bool has_plain_twin(const char *path, struct span head) {
  AUTO_FREE char *plain = path_without_compression(path);
  AUTO_BUFFER other = {0};
  return plain && stream_read_head(plain, READER_HEAD_SIZE, &other) && span_equal(head, buffer_span(&other));
}

// Whether a profile that was met in a folder would count twice. It is then noted.
static bool is_copy(const struct input_list *list, const struct place *place, const struct reader *reader,
                    struct span head) {
  const char *other = NULL;
  if (has_plain_twin(place->path, head))
    other = "the uncompressed file beside it";
  else if (!list->forced && reader->is_derived && reader->is_derived(place->path, place->root))
    other = "the raw file that it was made from";
  if (other)
    NOTE(place->notes, derived_file_skipped, 1, "%s was skipped in favour of %s", place->name, other);
  return other;
}

// Takes the stream if the file cannot be opened again.
static bool add_profile(struct input_list *list, const struct place *place, const struct reader *reader,
                        struct span head, struct provenance provenance, struct stream **stream,
                        const struct stat *status, struct error *error) {
  bool reopens = can_reopen(place, status);
  struct input *input = reopens ? input_for(list, place, reader, head) : begin_input(list, place, reader);
  if (!input->files.count) input->provenance = provenance;
  text_list_add(&input->files, place->path);
  stamp_place(&input->stamp, place, status);
  if (reopens) {
    input->size += (uint64_t)status->st_size;
  } else {
    input->stream = *stream;
    *stream = NULL;
  }
  return !reader->list_export || input_list_open_export(list, head, error) ||
         FAIL_IN(error, "%s", place->name);
}

static bool add_stream(struct input_list *list, const struct place *place, struct stream **stream,
                       const struct stat *status, struct error *error) {
  struct span head;
  if (!stream_peek(*stream, READER_HEAD_SIZE, &head, error)) return FAIL_IN(error, "%s", place->name);
  bool is_forced = place->named && list->forced && head.size;
  const struct reader *reader = is_forced ? list->forced : reader_for(place->path, head);
  // A format with no mark of its own may begin with any bytes.
  if (!is_forced && (!reader || reader->recognises) && !mangling_check(*stream, head, error))
    return FAIL_IN(error, "%s", place->name);
  if ((place->named || place->is_only_file) && archive_recognises(head))
    return add_archive(list, place, *stream, status, error);
  if (!is_forced && database_recognises(head)) {
    if (!reader_for_database(place->path, place->named, stream, &reader, error) ||
        !stream_peek(*stream, READER_HEAD_SIZE, &head, error))
      return FAIL_IN(error, "%s", place->name);
  }
  if (!reader && place->named) return refuse_file(place, *stream, head, error);
  if (!reader) note_skipped(place, head);
  if (!reader || (!place->named && list->forced && reader != list->forced)) return true;
  struct provenance provenance = file_provenance(*stream, head);
  // A copy counts too, since an export may have been made from it.
  recordings_add(&list->recordings, provenance);
  if (!place->named && is_copy(list, place, reader, head)) return true;
  return add_profile(list, place, reader, head, provenance, stream, status, error);
}

static bool add_file(struct input_list *list, const struct place *place, const struct stat *status,
                     struct error *error) {
  if (list->left_out && !can_reopen(place, status)) {
    error_set(error, "%s: a summary is made from files, which can be read again", place->name);
    return FAIL_FIX(error, "save it to a file first");
  }
  if (list->filter.opens && !place->archive &&
      !list->filter.opens(list->filter.context, place->name, place->path, status))
    return true;
  struct stream *stream;
  if (!stream_open(&stream, place->path, NULL, error)) return FAIL_IN(error, "%s", place->name);
  bool ok = add_stream(list, place, &stream, status, error);
  stream_close(stream);
  return ok;
}

static void add_child(struct input_list *list, const struct place *parent, const char *name) {
  AUTO_FREE char *path = path_join(parent->path, name), *shown = path_join(parent->name, name);
  if (reader_reaches_through_another(path)) return;
  struct place child = *parent;
  child.path = path;
  child.name = shown;
  child.named = false;
  child.depth++;
  struct error error;
  if (!add_place(list, &child, &error)) NOTE(parent->notes, file_unreadable, 1, "skipped %s", error.message);
}

static bool add_capture(struct input_list *list, const struct place *place, struct error *error) {
  AUTO(captured_list_free) captured_list contents = {0};
  bool ok = capture_contents(place->path, &contents, error);
  for (size_t i = 0; ok && i < contents.count; i++) {
    const struct captured *captured = &contents.items[i];
    AUTO_FREE char *symbols = captured->symbols ? path_join(place->path, captured->symbols) : NULL;
    struct place source = *place;
    source.captured = captured;
    source.symbols = symbols;
    size_t first = list->inputs.count;
    add_child(list, &source, captured->folder);
    notes_merge(first < list->inputs.count ? &list->inputs.items[first].notes : place->notes,
                &captured->notes);
  }
  return ok;
}

static bool is_left_out(const struct input_list *list, const struct place *place) {
  if (!list->left_out || place->named) return false;
  AUTO_FREE char *output = realpath(list->left_out, NULL), *here = realpath(place->path, NULL);
  return output && here && strcmp(output, here) == 0;
}

static bool add_summary(struct input_list *list, const struct place *place, struct error *error) {
  if (list->takes_summaries) return input_list_add_summary(list, place->path, place->name, error);
  error_set(error, "%s: it is a summary, which holds totals and no events", place->name);
  error_set_fix(error,
                "give the inputs that it was made from; a summary gives the tables of sonde report and "
                "sonde diff, but no stacks or timeline");
  if (!place->named) {
    *place->refusal = *error;
    NOTE(place->notes, summary_skipped, 1, "%s was skipped: it is a summary", place->name);
  }
  return !place->named;
}

// A capture or a summary finds its files by name, so without them symbols and clocks would go unseen.
static bool check_not_renamed(const struct place *place, const text_list *names, struct error *error) {
  ARRAY_EACH (name, *names) {
    AUTO_FREE char *plain = path_without_compression(*name), *path = path_join(place->path, *name);
    bool is_capture = span_is(span_of(plain), MANIFEST_NAME) && manifest_is_at(path);
    if ((!is_capture && !span_is(span_of(plain), SUMMARY_INDEX_NAME)) || text_list_contains(names, plain))
      continue;
    error_set(error, "%s: it is a %s whose files were compressed one by one, which changed their names",
              place->name, is_capture ? "capture" : "summary");
    error_set_fix(error, "undo that with %s FOLDER; to save space, pack the whole folder with tar",
                  span_ends_with(span_of(*name), ".gz") ? "gunzip -r" : "unzstd -r --rm");
    *place->refusal = *error;
    return false;
  }
  return true;
}

static bool add_listed(struct input_list *list, const struct place *place, const text_list *names,
                       struct error *error) {
  if (summary_folder_recognises(place->path, names)) {
    if (add_summary(list, place, error)) return true;
    *place->refusal = *error;
    return false;
  }
  // Hidden files include half-written ones, and the resource forks that macOS adds to archives.
  ARRAY_EACH (name, *names)
    if (**name != '.' && strcmp(*name, "__MACOSX") != 0) add_child(list, place, *name);
  return true;
}

static bool add_folder(struct input_list *list, const struct place *place, struct error *error) {
  if (place->depth > FOLDER_DEPTH_LIMIT)
    return FAIL(error, "a folder over %d deep, which is the limit: %s", FOLDER_DEPTH_LIMIT, place->name);
  if (!place->captured && manifest_present(place->path)) return add_capture(list, place, error);
  if (is_left_out(list, place)) return true;
  AUTO(text_list_free) text_list names = {0};
  return folder_list(place->path, &names, error) && check_not_renamed(place, &names, error) &&
         add_listed(list, place, &names, error);
}

static bool fail_to_open(const struct place *place, struct error *error) {
  error_set_system(error, "%s: cannot open it", place->name);
  char target[PATH_MAX];
  ssize_t size = error->system_code == ENOENT ? readlink(place->path, target, sizeof target) : -1;
  if (size < 0) return false;
  error_set(error, "%s: it is a link to %.*s, which is not there", place->name, (int)size, target);
  return FAIL_FIX(error, "copy the file itself, as cp -L, rsync -L and tar -h do");
}

static bool add_place(struct input_list *list, const struct place *place, struct error *error) {
  struct stat status;
  bool standard = strcmp(place->path, "-") == 0;
  if ((standard ? fstat(STDIN_FILENO, &status) : stat(place->path, &status)) != 0)
    return fail_to_open(place, error);
  if (!is_new(list, &status)) {
    NOTE(place->notes, input_repeated, 1, "%s was found more than once, and counts once", place->name);
    return true;
  }
  if (S_ISDIR(status.st_mode)) return add_folder(list, place, error);
  return (!place->named && !S_ISREG(status.st_mode)) || add_file(list, place, &status, error);
}

static bool fail_for_nothing_found(const char *name, const note_list *notes, struct error *error) {
  const char *clue = NULL;
  ARRAY_EACH (note, *notes)
    if (!clue && note->severity == SEVERITY_WARNING) clue = note->message;
  error_set(error, "%s: it holds no profile%s%s", name, clue ? ". " : "", clue ? clue : "");
  return FAIL_FIX(error, "give a profile, or the folder that the profiler wrote");
}

static size_t count_files(const struct input_list *list) {
  size_t count = 0;
  ARRAY_EACH (input, list->inputs) count += input->files.count;
  return count;
}

static bool is_often_derived(const struct input *input) {
  return input->reader && input->reader->is_often_derived;
}

// Among the inputs from `first` on, which one path led to.
static void drop_likely_derived(struct input_list *list, size_t first, note_list *notes) {
  struct input *inputs = list->inputs.items;
  size_t derived = 0, kept = 0;
  for (size_t i = first; i < list->inputs.count; i++) derived += is_often_derived(&inputs[i]);
  if (!derived || first + derived == list->inputs.count) return;
  AUTO_FREE uint32_t *places = NEW(uint32_t, list->inputs.count);
  for (size_t i = 0; i < list->inputs.count; i++) {
    if (i < first || !is_often_derived(&inputs[i])) {
      places[i] = (uint32_t)kept;
      inputs[kept++] = inputs[i];
      continue;
    }
    NOTE(notes, derived_file_skipped, 1,
         "%s was skipped, as it may have been made from the profiles near it; name it to read it",
         inputs[i].name);
    input_free(&inputs[i]);
  }
  list->inputs.count = kept;
  ARRAY_EACH (place, list->input_by_whole)
    if (*place != NONE) *place = places[*place];
}

bool input_list_add(struct input_list *list, const char *path, struct error *error) {
  AUTO(notes_free) note_list notes = {0};
  struct error refusal = {0};
  const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
  const struct place place = {path, name, .named = true, .notes = &notes, .root = path, .refusal = &refusal};
  list->operands++;
  size_t inputs_before = list->inputs.count, files_before = count_files(list);
  bool ok = add_place(list, &place, error), repeated = notes_find(&notes, NOTE_input_repeated);
  if (ok && !list->filter.opens && count_files(list) == files_before && !(repeated && files_before)) {
    ok = fail_for_nothing_found(place.name, &notes, error);
    if (*refusal.message) *error = refusal;
  }
  drop_likely_derived(list, inputs_before, &notes);
  if (list->inputs.count == inputs_before + 1 && !list->filter.opens)
    ARRAY_LAST(list->inputs).is_alone = true;
  // With a filter, the notes would be of some files only.
  if (ok && !list->filter.opens)
    notes_merge(&list->inputs.items[MIN(inputs_before, list->inputs.count - 1)].notes, &notes);
  return ok;
}
