// A pull parser for JSON as profilers really write it.
//
//   if (json_enter(&json, '{'))
//     for (struct span key; json_next_member(&json, &key);) value = json_value(&json);
//
// It accepts the usual violations and records them in `oddities`. Anything else sets `failed_at` and moves
// to the end of the text, which ends every loop, so callers test once. Numbers stay text until asked for,
// because a double cannot hold a timestamp.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "wire/simd.h"

// The text must be followed by this many zero bytes, which lets vector loads run past its end.
enum { JSON_PADDING = 128, JSON_DEPTH_LIMIT = 1000 };

// Even a string that had to be decoded is followed by this many bytes that can be read.
enum { JSON_STRING_PADDING = 8 };

enum { JSON_ODDITY_COUNT = 6 };

enum json_oddity {
  JSON_STRAY_COMMA = 1,
  JSON_BARE_WORD = 2, // nan, inf, N/A
  JSON_CONTROL_BYTE = 4,
  JSON_INVALID_UTF8 = 8,
  JSON_INVALID_ESCAPE = 16,
  JSON_UNESCAPED_QUOTE = 32, // set by a caller who knows what must follow
};

enum json_type {
  JSON_ABSENT,
  JSON_STRING,
  JSON_TOKEN, // a number, true, false, null or a bare word; json_classify tells them apart
  JSON_OBJECT,
  JSON_ARRAY,
};

struct json_value {
  enum json_type type;
  struct span text; // a string decoded; anything else as written
};

struct json {
  const char *at, *end;
  const char *failed_at;
  unsigned oddities;
  bool after_value;     // a comma or a closing bracket is due
  struct arena decoded; // strings that needed changes; they last until json_close
};

// Pads the buffer, which must then stay as it is.
struct json json_open(buffer *text);
// A parser for part of a padded text, such as an object that json_value skipped. A zeroed span is empty.
static inline struct json json_over(struct span text) {
  static const char nothing[JSON_PADDING];
  if (!text.data) text.data = nothing;
  return (struct json){text.data, text.data + text.size};
}
void json_close(struct json *json);

static inline void json_fail(struct json *json, const char *where) {
  if (!json->failed_at) json->failed_at = where;
  json->at = json->end;
}

// Whether the failure is only that the text ended too soon.
static inline bool json_ran_out(const struct json *json) { return json->failed_at >= json->end; }

static inline bool json_is_space(char c) { return (uint8_t)(c - 1) < ' '; }

static inline const char *json_skip_space(const char *at) {
  if (!json_is_space(at[0])) return at;
  if (!json_is_space(at[1])) return at + 1;
  for (;; at += 16) {
    uint32_t others = simd_mask(simd_load(at) - 1 < ' ') ^ 0xFFFF;
    if (others) return at + __builtin_ctz(others);
  }
}

// The next character that is not white space.
static inline char json_peek(struct json *json) { return *(json->at = json_skip_space(json->at)); }

// The first quote, backslash, control byte or byte outside ASCII.
static inline const char *json_plain_end(const char *at) {
  for (;; at += 16) {
    bytes16 bytes = simd_load(at);
    uint32_t special = simd_mask((bytes == '"') | (bytes == '\\') | ((flags16)bytes < ' '));
    if (special) return at + __builtin_ctz(special);
  }
}

static inline const char *json_token_end(const char *at) {
  for (;; at += 16) {
    bytes16 bytes = simd_load(at);
    bytes16 folded = bytes | 0x20; // makes [ and ] into { and }
    uint32_t ends = simd_mask((bytes <= '"') | (bytes == ',') | (folded == '}') | (folded == '{'));
    if (ends) return at + __builtin_ctz(ends);
  }
}

struct span json_decode_string(struct json *json, const char *first);
// As a string of the parser's, for text in which nothing is an escape.
struct span json_keep_verbatim(struct json *json, struct span raw);
struct span json_skip_container(struct json *json);
bool json_next_slowly(struct json *json, char closer);

// The cursor is on the opening quote.
static inline struct span json_string(struct json *json) {
  const char *first = json->at + 1, *last = json_plain_end(first);
  if (__builtin_expect(*last != '"', 0)) return json_decode_string(json, first);
  json->at = last + 1;
  return span_between(first, last);
}

// Takes the next value. An object or an array is skipped with only a light check, and its text returned.
static inline struct json_value json_value(struct json *json) {
  char first = json_peek(json);
  json->after_value = true;
  if (first == '"') return (struct json_value){JSON_STRING, json_string(json)};
  if ((first | 0x20) == '{')
    return (struct json_value){first == '{' ? JSON_OBJECT : JSON_ARRAY, json_skip_container(json)};
  struct span token = span_between(json->at, json_token_end(json->at));
  json->at += token.size;
  if (!token.size) json_fail(json, json->at);
  return (struct json_value){JSON_TOKEN, token};
}

// Steps into the next value if it begins with `opener`, and otherwise leaves it.
static inline bool json_enter(struct json *json, char opener) {
  if (json_peek(json) != opener || json->failed_at) return false;
  json->at++;
  json->after_value = false;
  return true;
}

// True before each item of a container; false once `closer` has been taken, or on failure.
static inline bool json_next_item(struct json *json, char closer) {
  char next = json_peek(json);
  if (next == closer && !json->failed_at) {
    json->at++;
    json->after_value = true;
    return false;
  }
  const char *item = next == ',' ? json_skip_space(json->at + 1) : json->at;
  if (__builtin_expect((next == ',') != json->after_value || *item == ',' || *item == closer || !*item ||
                           json->failed_at,
                       0))
    return json_next_slowly(json, closer);
  json->at = item;
  return true;
}

static inline bool json_next_element(struct json *json) { return json_next_item(json, ']'); }

static inline bool json_next_member(struct json *json, struct span *key) {
  if (!json_next_item(json, '}')) return false;
  if (*json->at == '"') {
    *key = json_string(json);
    if (json_peek(json) == ':' && !json->failed_at) {
      json->at++;
      return true;
    }
  }
  json_fail(json, json->at);
  return false;
}

// One member of an object that json_value skipped, found by searching for its key and without parsing the
// others. The key has 1 to 64 plain characters. The value is as written, but for a string's quotes;
// JSON_ABSENT when there is none.
struct json_value json_find_member(struct span object, struct span key);

enum json_token { JSON_INTEGER, JSON_REAL, JSON_TRUE, JSON_FALSE, JSON_NULL, JSON_WORD };

enum json_token json_classify(struct span token);
// Both take a number or a string that holds one. For exact decimals there is decimal_parse.
bool json_to_int(struct json_value value, int64_t *number);
bool json_to_double(struct json_value value, double *number);
// Takes the next value with a full check, and appends it as valid JSON with no white space.
void json_copy_value(struct json *json, buffer *out);
