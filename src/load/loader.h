// From paths and options to answers or a timeline. Nothing here prints: notes stay with the inputs and
// traces.
#pragma once

#include "load/inputs.h"
#include "model/timeline.h"
#include "report/reports.h"

struct load_options {
  const struct reader *format; // or NULL to recognise each file
  struct read_options reading; // its needs are read besides those of the call
  struct selection selection;
  struct summary_options as_flags; // the same as text, which is how summaries know them
};

// Begins zeroed but for its options, which must outlast it.
struct loader {
  const struct load_options *options;
  struct input_list list;
  note_list notes;     // about all inputs together, from load_answers
  struct trace *ahead; // by input, from load_ahead; or NULL
  bool only_exports;   // no report will be made, so what lies outside the selection need not be read
};

// Summaries count as inputs only for load_answers, so only its caller `takes_summaries`.
bool loader_find_inputs(struct loader *loader, char *const *paths, size_t count, bool takes_summaries,
                        struct error *error);
// Fails unless the same selection applies to all inputs of all `count` loaders. Then gives it.
bool loaders_agree(const struct loader *const *loaders, size_t count, struct summary_options *agreed,
                   struct error *error);
// Fails when writing to `path` would replace an input.
bool loader_spares(const struct loader *loader, const char *path, struct error *error);
void loader_free(struct loader *loader);

// Folds each input into the answers and lets it go, then finishes them. Each input of the list gets its
// notes. `kept`, unless it is NULL, gets all notes, and the traces of those that are not summaries. They are
// read with `needs` too, and each is on its own clock.
bool load_answers(struct loader *loader, answer_list *answers, unsigned needs, struct timeline *kept,
                  struct error *error);
// Reads all that the inputs hold. One later call of the other two takes them.
bool load_ahead(struct loader *loader, struct error *error);
// Keeps all inputs, on one clock.
bool load_timeline(struct loader *loader, unsigned needs, struct timeline *timeline, struct error *error);
