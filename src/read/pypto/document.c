#include "read/pypto/document.h"

#include <inttypes.h>

#include "base/bounds.h"

// Small enough to stay in a core's cache between reading and parsing.
enum { PIECE_SIZE = 192 << 10 };
// More than the text between two elements, but for a value that document_hold_value takes care of.
enum { LOOKAHEAD = 32 << 10 };

bool document_advance(struct document *document, size_t used, struct error *error) {
  buffer *text = &document->text;
  buffer_remove_front(text, used);
  document->offset += used;
  size_t kept = text->count, wanted = MAX(kept, PIECE_SIZE);
  bool ok = (document->offset || stream_check_whole(document->stream, error)) &&
            stream_read(document->stream, text, wanted, error) &&
            bounds_check_whole(document->offset + text->count, error);
  if (!ok || text->count < kept + wanted) document->stream = NULL;
  return ok;
}

bool document_read_rest(struct document *document, struct error *error) {
  struct stream *stream = document->stream;
  document->stream = NULL;
  return !stream || stream_read_all(stream, &document->text, error);
}

bool document_check(const struct document *document, const struct json *json, struct error *error) {
  if (!json->failed_at) return true;
  if (json_ran_out(json) && !document->stream)
    error_set(error, "it is cut short");
  else
    error_set(error, "its JSON is damaged at byte %" PRIu64,
              document->offset + (uint64_t)(json->failed_at - document->text.items));
  return FAIL_FIX(error, "check that the program ended normally, and that the copy is whole");
}

static void read_on(struct document_parser *parser) {
  struct document *document = parser->document;
  size_t used = (size_t)(parser->json.at - document->text.items);
  parser->unreadable = !document_advance(document, used, parser->error);
  struct json fresh = json_open(&document->text);
  parser->json.at = fresh.at;
  parser->json.end = fresh.end;
}

void document_look_ahead(struct document_parser *parser) {
  struct json *json = &parser->json;
  while (parser->document->stream && !json->failed_at && json->end - json_skip_space(json->at) < LOOKAHEAD)
    read_on(parser);
}

static bool holds_value(const struct json *json) {
  AUTO(json_close) struct json trial = json_over(span_between(json->at, json->end));
  json_value(&trial);
  return !json_ran_out(&trial);
}

void document_hold_value(struct document_parser *parser) {
  while (parser->document->stream && !parser->json.failed_at && !holds_value(&parser->json)) read_on(parser);
}

bool hash_parse(struct span text, uint64_t *hash) {
  bool negative = span_starts_with(text, "-");
  text = span_after(text, negative);
  uint64_t value = 0;
  for (size_t i = 0; i < text.size; i++) {
    uint64_t digit = (uint64_t)(text.data[i] - '0');
    if (digit > 9 || (value >= UINT64_MAX / 10 && value > (UINT64_MAX - digit) / 10)) return false;
    value = value * 10 + digit;
  }
  *hash = negative ? -value : value;
  return text.size > 0;
}
