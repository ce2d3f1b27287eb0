// Appending JSON to a buffer. Commas are worked out from what the buffer ends with.
#pragma once

#include "base/buffer.h"

// A comma, unless this is the first item of its container.
void json_put_separator(buffer *out);
// Always valid: bytes that are not UTF-8 become U+FFFD.
void json_put_string(buffer *out, struct span text);
// null for a value that JSON cannot hold.
void json_put_double(buffer *out, double value);

// A separator, the key and its colon.
void json_put_key_span(buffer *out, struct span key);
static inline void json_put_key(buffer *out, const char *key) { json_put_key_span(out, span_of(key)); }

static inline void json_put_text_member(buffer *out, const char *key, struct span text) {
  json_put_key(out, key);
  json_put_string(out, text);
}

static inline void json_put_int_member(buffer *out, const char *key, int64_t value) {
  json_put_key(out, key);
  buffer_add_int(out, value);
}

static inline void json_put_bool_member(buffer *out, const char *key, bool value) {
  json_put_key(out, key);
  buffer_add_text(out, value ? "true" : "false");
}

// Begins an object or an array: a member if `key` is given, and otherwise an element.
void json_put_open(buffer *out, const char *key, char opener);

// Copies compact JSON with one item to a line, for files that people read.
void json_put_indented(buffer *out, struct span compact);
