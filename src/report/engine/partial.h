// A report's result so far: a few tallies of integers and strings, which merge without the traces.
//
// A tally is a table whose leading fields are its key. Each report gives the role of every field, and that
// is all that merging needs, so it is written once.
#pragma once

#include "base/intern.h"
#include "base/numbers.h"
#include "model/table.h"

// Summaries store these numbers.
enum role {
  ROLE_END,
  KEY_TEXT, // an id in the partial's strings
  KEY_NUMBER,
  // Values. The three after VALUE_SUM pass over UNKNOWN
  VALUE_SUM,
  VALUE_KNOWN_SUM,
  VALUE_MIN,
  VALUE_MAX,
  VALUE_TEXT, // the first that is not empty
  KEY_INPUT,  // a text that is the input's name. It is stored as KEY_TEXT
};

static inline bool role_is_text(enum role role) {
  return role == KEY_TEXT || role == KEY_INPUT || role == VALUE_TEXT;
}

enum { TALLY_FIELD_LIMIT = 28, PARTIAL_TALLY_LIMIT = 3 };

struct partial_shape {
  enum role tallies[PARTIAL_TALLY_LIMIT][TALLY_FIELD_LIMIT];
};

struct tally {
  const enum role *roles;
  size_t key_count, field_count, row_count;
  i64_array fields; // row by row, in order of first appearance
  struct index index;
};

struct partial {
  struct strings strings;
  struct tally tallies[PARTIAL_TALLY_LIMIT];
  unsigned threads; // that its fold may use
};

void partial_open(struct partial *partial, const struct partial_shape *shape);
void partial_merge(struct partial *partial, const struct partial *later);
// The same, but it leaves `later` empty, and costs nothing if `partial` was.
void partial_absorb(struct partial *partial, struct partial *later);
void partial_free(struct partial *partial);

// Makes room at once, where that many new rows are sure to come.
void tally_expect(struct tally *tally, size_t more_rows);
// Folds a whole row into the one with the same key, or adds it. Returns that row's number.
uint32_t tally_add(struct tally *tally, const int64_t *fields);
#define TALLY_ADD(tally, ...) tally_add(tally, (const int64_t[TALLY_FIELD_LIMIT]){__VA_ARGS__})
// NONE when no row has the key.
uint32_t tally_find(const struct tally *tally, const int64_t *key);

// For checking stored partials. Whether a field lies in `lowest` to `highest` in every row.
bool tally_within(const struct tally *tally, size_t field, int64_t lowest, int64_t highest);
// Whether every row begins with a key of `target`.
bool tally_refers_to(const struct tally *tally, const struct tally *target);

static inline const int64_t *tally_row(const struct tally *tally, size_t row) {
  return tally->fields.items + row * tally->field_count;
}

static inline bool tally_has_key(const struct tally *tally, size_t row, const int64_t *key) {
  for (size_t i = 0; i < tally->key_count; i++)
    if (tally_row(tally, row)[i] != key[i]) return false;
  return true;
}

// The tally must not grow meanwhile.
#define TALLY_EACH(row, tally)                                                                               \
  for (const int64_t *row = (tally)->fields.items, *row##_end = row ? row + (tally)->fields.count : NULL;    \
       row != row##_end; row += (tally)->field_count)

static inline int64_t partial_text(struct partial *partial, struct span text) {
  return strings_add(&partial->strings, text);
}

static inline struct span partial_span(const struct partial *partial, int64_t text) {
  return strings_span(&partial->strings, (string_id)text);
}

static inline struct cell partial_cell(const struct partial *partial, int64_t text) {
  return cell_text(partial_span(partial, text));
}
