#include "cli/storing.h"

#include "report/stored/part.h"
#include "wire/sealed.h"

static bool load(const struct input *input, const struct read_options *options,
                 const struct selection *selection, struct trace *trace, struct error *error) {
  // The notes from finding it are the index's to keep.
  struct input bare = *input;
  bare.notes = (note_list){0};
  if (!input_load(&bare, options, trace, error)) return false;
  trace_select(trace, selection);
  return true;
}

// How one note of the full reading comes out of lesser ones.
struct variants {
  buffer stored;
  int64_t first_count;
  bool placed; // a lesser reading gave the same
};

static void add_variant(struct variants *variants, const struct note *full, const note_list *lesser,
                        unsigned needs) {
  ARRAY_EACH (note, *lesser) {
    if (variants->placed || note->severity != full->severity || strcmp(note->code, full->code) != 0) continue;
    variants->placed = note->count == full->count && strcmp(note->message, full->message) == 0;
    if (variants->placed || note->count != variants->first_count)
      part_add_note(&variants->stored, note, needs);
    if (!variants->first_count) variants->first_count = note->count;
  }
}

static bool has_unplaced_warning(const note_list *notes, const struct variants *variants) {
  for (size_t i = 0; i < notes->count; i++)
    if (notes->items[i].severity == SEVERITY_WARNING && !variants[i].placed) return true;
  return false;
}

// A command warns only of what it reads: `-r slices` says nothing of missing symbols. So an input with
// warnings is read again with less, until each has shown what it takes to meet it.
static void add_notes(buffer *part, const struct input *input, struct read_options options,
                      const struct selection *selection, const note_list *notes) {
  static const unsigned trials[] = {
      0,         NEED_FRAMES | NEED_SYMBOLS, NEED_FRAMES | NEED_CALLERS | NEED_SYMBOLS,
      NEED_WORK, NEED_ALLOCATIONS,           NEED_WORK | NEED_ORIGINS};
  AUTO_FREE struct variants *variants = NEW(struct variants, notes->count);
  options.progress = NULL;
  for (size_t trial = 0; trial < COUNT_OF(trials) && has_unplaced_warning(notes, variants); trial++) {
    struct trace trace;
    struct error ignored;
    options.needs = trials[trial] | selection_needs(selection);
    load(input, &options, selection, &trace, &ignored);
    for (size_t i = 0; i < notes->count; i++)
      add_variant(&variants[i], &notes->items[i], &trace.notes, trials[trial]);
    trace_free(&trace);
  }
  for (size_t i = 0; i < notes->count; i++) {
    buffer_add(part, buffer_span(&variants[i].stored));
    if (!variants[i].placed) part_add_note(part, &notes->items[i], NEED_EVERYTHING);
    buffer_free(&variants[i].stored);
  }
}

bool store_input(struct input *input, struct read_options options, const struct selection *selection,
                 const char *path, struct error *error) {
  struct trace trace;
  AUTO_BUFFER part = {0};
  note_list notes = {0};
  options.needs = NEED_EVERYTHING;
  bool ok = load(input, &options, selection, &trace, error);
  if (ok) part_encode(&part, &trace);
  if (ok) notes_merge(&notes, &trace.notes);
  trace_free(&trace);
  add_notes(&part, input, options, selection, &notes);
  notes_merge(&input->notes, &notes);
  notes_free(&notes);
  return ok && sealed_write(path, buffer_span(&part), error);
}
