#include "report/engine/partial.h"

#include "base/hash.h"
#include "model/trace.h"

void partial_open(struct partial *partial, const struct partial_shape *shape) {
  *partial = (struct partial){0};
  for (size_t i = 0; i < PARTIAL_TALLY_LIMIT; i++) {
    struct tally *tally = &partial->tallies[i];
    tally->roles = shape->tallies[i];
    for (; tally->field_count < TALLY_FIELD_LIMIT && tally->roles[tally->field_count]; tally->field_count++)
      tally->key_count +=
          tally->roles[tally->field_count] < VALUE_SUM || tally->roles[tally->field_count] == KEY_INPUT;
  }
}

static inline uint32_t search(const struct tally *tally, const int64_t *key, struct index_probe *probe) {
  *probe =
      index_probe(&tally->index, hash_span((struct span){(const char *)key, tally->key_count * sizeof *key}));
  for (uint32_t row; index_next(probe, &row);)
    if (tally_has_key(tally, row, key)) return row;
  return NONE;
}

void tally_expect(struct tally *tally, size_t more_rows) {
  index_reserve(&tally->index, tally->row_count + more_rows);
  ARRAY_PREFAULT(tally->fields, more_rows * tally->field_count);
}

uint32_t tally_find(const struct tally *tally, const int64_t *key) {
  struct index_probe probe;
  return search(tally, key, &probe);
}

bool tally_within(const struct tally *tally, size_t field, int64_t lowest, int64_t highest) {
  TALLY_EACH (row, tally)
    if (row[field] < lowest || row[field] > highest) return false;
  return true;
}

bool tally_refers_to(const struct tally *tally, const struct tally *target) {
  TALLY_EACH (row, tally)
    if (tally_find(target, row) == NONE) return false;
  return true;
}

static int64_t combine(enum role role, int64_t a, int64_t b) {
  if (role == VALUE_TEXT) return a ? a : b;
  if (role != VALUE_SUM && (a == UNKNOWN || b == UNKNOWN)) return MAX(a, b);
  if (role == VALUE_MIN) return MIN(a, b);
  return role == VALUE_MAX ? MAX(a, b) : saturating_add(a, b);
}

uint32_t tally_add(struct tally *tally, const int64_t *fields) {
  struct index_probe probe;
  uint32_t row = search(tally, fields, &probe);
  if (row == NONE) {
    index_insert(&tally->index, &probe, (uint32_t)tally->row_count);
    ARRAY_APPEND(tally->fields, fields, tally->field_count);
    return (uint32_t)tally->row_count++;
  }
  int64_t *known = tally->fields.items + row * tally->field_count;
  for (size_t i = tally->key_count; i < tally->field_count; i++)
    known[i] = combine(tally->roles[i], known[i], fields[i]);
  return row;
}

void partial_merge(struct partial *partial, const struct partial *later) {
  AUTO_FREE u32_array known = {0};
  for (size_t i = 0; i < PARTIAL_TALLY_LIMIT; i++) {
    const struct tally *from = &later->tallies[i];
    TALLY_EACH (row, from) {
      int64_t fields[TALLY_FIELD_LIMIT] = {0};
      for (size_t field = 0; field < from->field_count; field++) {
        fields[field] = row[field];
        if (role_is_text(from->roles[field]))
          fields[field] =
              strings_translate(&partial->strings, &later->strings, &known, (string_id)fields[field]);
      }
      tally_add(&partial->tallies[i], fields);
    }
  }
}

static bool is_empty(const struct partial *partial) {
  for (size_t i = 0; i < PARTIAL_TALLY_LIMIT; i++)
    if (partial->tallies[i].row_count) return false;
  return true;
}

void partial_absorb(struct partial *partial, struct partial *later) {
  if (is_empty(partial)) {
    struct partial empty = *partial;
    *partial = *later;
    *later = empty;
  } else {
    partial_merge(partial, later);
  }
  partial_free(later);
}

void partial_free(struct partial *partial) {
  strings_free(&partial->strings);
  for (size_t i = 0; i < PARTIAL_TALLY_LIMIT; i++) {
    ARRAY_FREE(partial->tallies[i].fields);
    index_free(&partial->tallies[i].index);
  }
}
