#include "store/section.h"

#include "wire/proto_write.h"

// Strings come before tallies, in the order of their ids from 1.
enum { SECTION_REPORT = 1, SECTION_KEY, SECTION_REVISION, SECTION_STRING, SECTION_TALLY };
// A byte for each field's role; then row by row, each field's difference from the row before, zigzag.
enum { TALLY_ROLES = 1, TALLY_ROWS };

static const char *stored_name(const struct report *report) {
  return report->stored_as ? report->stored_as : report->name;
}

static enum role stored_role(enum role role) { return role == KEY_INPUT ? KEY_TEXT : role; }

static void encode_tally(buffer *out, const struct tally *tally) {
  size_t start = proto_open(out, SECTION_TALLY);
  proto_put_header(out, TALLY_ROLES, PROTO_BYTES, tally->field_count);
  for (size_t i = 0; i < tally->field_count; i++) buffer_add_char(out, (char)stored_role(tally->roles[i]));
  size_t rows = proto_open(out, TALLY_ROWS);
  for (size_t i = 0; i < tally->fields.count; i++) {
    uint64_t above = i < tally->field_count ? 0 : (uint64_t)tally->fields.items[i - tally->field_count];
    uint64_t difference = (uint64_t)tally->fields.items[i] - above;
    proto_put_varint(out, difference << 1 ^ (0 - (difference >> 63)));
  }
  proto_close(out, rows);
  proto_close(out, start);
}

void section_encode(buffer *out, const struct answer *answer) {
  proto_put_bytes(out, SECTION_REPORT, span_of(stored_name(answer->report)));
  proto_put_bytes(out, SECTION_KEY, span_of(answer->report->keys[answer->key]));
  proto_put_int(out, SECTION_REVISION, answer->report->revision);
  ARRAY_EACH (text, answer->partial.strings.list) proto_put_bytes(out, SECTION_STRING, *text);
  for (size_t i = 0; i < PARTIAL_TALLY_LIMIT && answer->partial.tallies[i].field_count; i++)
    encode_tally(out, &answer->partial.tallies[i]);
}

bool section_matches(struct span bytes, const struct answer *answer) {
  struct cursor message = proto_message(bytes);
  struct proto_field name, key, revision;
  return proto_next(&message, &name) && span_is(name.bytes, stored_name(answer->report)) &&
         proto_next(&message, &key) && span_equal(key.bytes, span_of(answer->report->keys[answer->key])) &&
         proto_next(&message, &revision) && revision.value == answer->report->revision;
}

// A tally may gain values at its end whose role can say that they are unknown.
static bool fits(const struct tally *tally, struct span roles) {
  if (!roles.size || roles.size > TALLY_FIELD_LIMIT) return false;
  for (size_t i = 0; i < MAX(roles.size, tally->field_count); i++) {
    bool in_both = i < roles.size && i < tally->field_count;
    int role = i < roles.size ? roles.data[i] : (int)stored_role(tally->roles[i]);
    if (in_both ? role != (int)stored_role(tally->roles[i]) : role <= VALUE_SUM) return false;
  }
  return true;
}

struct texts {
  u32_array ids; // in the partial, by their stored ones
  string_id input;
};

static bool decode_rows(struct cursor rows, size_t width, const struct texts *texts, struct tally *tally) {
  uint64_t stored[TALLY_FIELD_LIMIT] = {0};
  while (cursor_left(&rows)) {
    for (size_t i = 0; i < width; i++) {
      uint64_t zigzag = proto_varint(&rows);
      stored[i] += zigzag >> 1 ^ (0 - (zigzag & 1));
    }
    int64_t fields[TALLY_FIELD_LIMIT] = {0};
    for (size_t i = 0; i < tally->field_count; i++) {
      bool is_text = role_is_text(tally->roles[i]);
      if (is_text && stored[i] >= texts->ids.count) return false;
      fields[i] = is_text ? texts->ids.items[stored[i]] : i < width ? (int64_t)stored[i] : UNKNOWN;
      if (tally->roles[i] == KEY_INPUT && fields[i]) fields[i] = texts->input;
    }
    size_t row = tally->row_count;
    if (rows.failed || tally_add(tally, fields) != row) return false;
  }
  return true;
}

static enum section_result decode_tally(struct span bytes, const struct texts *texts, struct tally *tally) {
  struct cursor message = proto_message(bytes);
  struct proto_field roles, rows;
  if (!proto_next(&message, &roles) || !proto_next(&message, &rows)) return SECTION_DAMAGED;
  if (!tally->field_count || !fits(tally, roles.bytes)) return SECTION_OTHER_SHAPE;
  return decode_rows(proto_message(rows.bytes), roles.bytes.size, texts, tally) ? SECTION_READ
                                                                                : SECTION_DAMAGED;
}

enum section_result section_decode(struct span bytes, struct answer *answer, struct span input) {
  struct partial *partial = &answer->partial;
  struct texts texts = {.input = strings_add(&partial->strings, input)};
  ARRAY_PUSH(texts.ids, 0);
  size_t tallies = 0;
  enum section_result result = SECTION_READ;
  struct proto_field field;
  struct cursor message = proto_message(bytes);
  while (result == SECTION_READ && proto_next(&message, &field)) {
    if (field.number == SECTION_STRING) ARRAY_PUSH(texts.ids, strings_add(&partial->strings, field.bytes));
    if (field.number == SECTION_TALLY)
      result = tallies < PARTIAL_TALLY_LIMIT ? decode_tally(field.bytes, &texts, &partial->tallies[tallies++])
                                             : SECTION_OTHER_SHAPE;
  }
  ARRAY_FREE(texts.ids);
  if (result != SECTION_READ) return result;
  if (message.failed) return SECTION_DAMAGED;
  if (tallies < PARTIAL_TALLY_LIMIT && partial->tallies[tallies].field_count) return SECTION_OTHER_SHAPE;
  return !answer->report->is_sound || answer->report->is_sound(partial) ? SECTION_READ : SECTION_DAMAGED;
}
