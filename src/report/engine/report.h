// What a report is, and running several.
//
// A report folds one trace into a partial result, and finishes the merged partials into a table. So many
// inputs need the memory of one for each thread.
#pragma once

#include "model/trace.h"
#include "report/engine/partial.h"

enum { REPORT_KEY_LIMIT = 10 };

// What the user asked of the reports, besides a key.
struct report_options {
  text_list of; // globs for functions
  bool by_total;
  bool is_at_moment; // the selection is one instant
};

struct report {
  const char *name;
  const char *description;
  const char *title;                    // over the table, for people
  const char *keys[REPORT_KEY_LIMIT];   // for --by; the first is the default
  unsigned needs;                       // enum need
  unsigned key_needs[REPORT_KEY_LIMIT]; // what each key needs besides
  struct partial_shape shape;
  // Summaries store partials under this. Raise it when a stored one would no longer mean the same.
  unsigned revision;
  const char *stored_as; // optional: the name of a partial that several reports share
  bool may_be_absent;    // from a summary, since releases have been made without it. It is then empty
  // Optional: whether a stored partial keeps what `finish` relies on, beyond valid texts.
  bool (*is_sound)(const struct partial *partial);
  // Optional: notes what `fold` will pass over. Reports that share one have it called once.
  void (*add_notes)(struct trace *trace);
  // `key` is an index into `keys`.
  void (*fold)(struct partial *partial, const struct trace *trace, size_t key);
  bool folds_slowly; // so it starts before others that are folded side by side
  // The table's texts stay in the partial. NULL where only the partial is used.
  void (*finish)(const struct partial *partial, size_t key, struct table *table);
  // Optional: changes the finished table, or makes it, as the options say.
  void (*apply_options)(const struct partial *partial, const struct report_options *options,
                        struct table *table);
  bool takes_of, takes_sort;
  // Optional: notes what shows only when all inputs are seen together.
  void (*finish_notes)(const struct partial *partial, note_list *notes);
  // Optional: adds notes that no trace holds. The input is empty for those about all inputs.
  void (*fold_notes)(struct partial *partial, struct span input, const note_list *notes);
};

// NONE when the report has no such key, or `key` is NULL.
uint32_t report_key(const struct report *report, const char *key);
// Such as "Device work by op", kept in `texts`.
const char *report_title(const struct report *report, size_t key, struct strings *texts);

// One report that was asked for, on its way from partial to table.
struct answer {
  const struct report *report;
  size_t key;
  struct partial partial;
  struct table table;
  bool (*applies)(const struct trace *trace); // when set, other traces are not folded
  bool hidden;                                // worked out for the summary, which did not choose it
  bool is_tentative; // its key alone picked it, among reports for other inputs. It may be absent, and is
                     // hidden if empty
};

typedef ARRAY(struct answer) answer_list;

void answers_request(answer_list *answers, const struct report *report, size_t key);
// By that key, or by its first if `key` is NULL or not one of the report's.
void answers_request_by(answer_list *answers, const struct report *report, const char *key);
// For a key that was given with no report. A module is a binary to samples, and a part of a model to the
// rest.
void answers_request_for_key(answer_list *answers, const struct report *report, const char *key);
// Asks for what `others` does, with empty partials.
void answers_request_same(answer_list *answers, const answer_list *others);
unsigned answers_needs(const answer_list *answers);
void answers_fold(answer_list *answers, struct trace *trace, unsigned threads);
// Takes the partials of `later`, which holds the same requests, and leaves it empty.
void answers_merge(answer_list *answers, answer_list *later);
// Makes the tables. `notes` receives what concerns the inputs together.
void answers_finish(answer_list *answers, note_list *notes);
void answers_apply_options(answer_list *answers, const struct report_options *options);
void answers_free(answer_list *answers);

// For reports: a string of the trace, as a field of the partial.
static inline int64_t fold_text(struct partial *partial, const struct trace *trace, string_id text) {
  return partial_text(partial, trace_span(trace, text));
}
