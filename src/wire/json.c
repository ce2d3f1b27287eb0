// The parser's less usual paths. The usual ones are inline in json.h.
#include "wire/json.h"

#include "base/utf8.h"
#include "wire/json_skip.h"
#include "wire/json_write.h"

struct json json_open(buffer *text) {
  memset(buffer_room(text, JSON_PADDING), 0, JSON_PADDING);
  return json_over(buffer_span(text));
}

void json_close(struct json *json) { arena_free(&json->decoded); }

bool json_next_slowly(struct json *json, char closer) {
  int commas = 0;
  for (; json_peek(json) == ',' && !json->failed_at; json->at++) commas++;
  bool closes = *json->at == closer;
  if (json->failed_at || !*json->at || (!closes && json->after_value && !commas)) {
    json_fail(json, json->at);
    return false;
  }
  if (commas != (json->after_value && !closes)) json->oddities |= JSON_STRAY_COMMA;
  json->at += closes;
  json->after_value = closes;
  return !closes;
}

// The value of a \uXXXX escape, or -1.
static int32_t unicode_escape(const char *at) {
  if (at[0] != '\\' || at[1] != 'u') return -1;
  int32_t unit = 0;
  for (int i = 2; i < 6; i++) {
    int digit = hex_digit_value(at[i]);
    if (digit < 0) return -1;
    unit = unit << 4 | digit;
  }
  return unit;
}

static const char *decode_unicode(struct json *json, const char *at, buffer *out) {
  int32_t unit = unicode_escape(at), low = unit >> 10 == 0x36 ? unicode_escape(at + 6) : -1;
  if (low >= 0 && low >> 10 == 0x37) {
    utf8_add(out, 0x10000 + (uint32_t)((unit & 0x3FF) << 10 | (low & 0x3FF)));
    return at + 12;
  }
  bool lone_surrogate = unit >> 11 == 0x1B;
  if (lone_surrogate) json->oddities |= JSON_INVALID_UTF8;
  utf8_add(out, lone_surrogate ? REPLACEMENT_CHARACTER : (uint32_t)unit);
  return at + 6;
}

static const char *decode_escape(struct json *json, const char *at, buffer *out) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  if (unicode_escape(at) >= 0) return decode_unicode(json, at, out);
  const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
  if (!letter) json->oddities |= JSON_INVALID_ESCAPE;
  buffer_add_char(out, (char)(letter ? meanings[letter - letters] : '\\'));
  return at + (letter ? 2 : 1);
}

static struct span keep(struct json *json, buffer *text) {
  size_t size = text->count;
  ARRAY_EXTEND(*text, size + JSON_STRING_PADDING, 0);
  return (struct span){arena_copy(&json->decoded, buffer_span(text)).data, size};
}

struct span json_keep_verbatim(struct json *json, struct span raw) {
  AUTO_BUFFER text = {0};
  utf8_add_repaired(&text, raw);
  return keep(json, &text);
}

static const char *decode_character(struct json *json, const char *at, buffer *out) {
  struct span rest = span_between(at, json->end);
  uint32_t character = utf8_take(&rest);
  const char *next = json->end - rest.size;
  if (character < ' ') json->oddities |= JSON_CONTROL_BYTE;
  if (character == REPLACEMENT_CHARACTER && next == at + 1) json->oddities |= JSON_INVALID_UTF8;
  utf8_add(out, character);
  return next;
}

struct span json_decode_string(struct json *json, const char *first) {
  AUTO_BUFFER out = {0};
  unsigned earlier_oddities = json->oddities;
  json->oddities = 0;
  const char *at = first;
  for (const char *plain_end; (plain_end = json_plain_end(at)) < json->end;) {
    buffer_add(&out, span_between(at, plain_end));
    if (*plain_end == '"') {
      // One unknown escape shows that the writer escaped nothing, so the \t of C:\temp is no tab either.
      bool verbatim = json->oddities & JSON_INVALID_ESCAPE;
      json->oddities |= earlier_oddities;
      json->at = plain_end + 1;
      return verbatim ? json_keep_verbatim(json, span_between(first, plain_end)) : keep(json, &out);
    }
    at = *plain_end == '\\' ? decode_escape(json, plain_end, &out) : decode_character(json, plain_end, &out);
  }
  json->oddities = earlier_oddities;
  json_fail(json, json->end);
  return SPAN("");
}

static size_t skip_digits(struct span text, size_t at) {
  while (at < text.size && is_digit(text.data[at])) at++;
  return at;
}

static enum json_token classify_number(struct span token) {
  size_t start = token.size && token.data[0] == '-', at = skip_digits(token, start);
  if (at == start || (token.data[start] == '0' && at > start + 1)) return JSON_WORD;
  if (at == token.size) return JSON_INTEGER;
  if (token.data[at] == '.') {
    at = skip_digits(token, start = at + 1);
    if (at == start) return JSON_WORD;
  }
  if (at + 1 < token.size && (token.data[at] | 0x20) == 'e') {
    at = skip_digits(token, start = at + 1 + (token.data[at + 1] == '+' || token.data[at + 1] == '-'));
    if (at == start) return JSON_WORD;
  }
  return at == token.size ? JSON_REAL : JSON_WORD;
}

enum json_token json_classify(struct span token) {
  enum json_token kind = classify_number(token);
  if (kind != JSON_WORD) return kind;
  if (span_is(token, "true")) return JSON_TRUE;
  if (span_is(token, "false")) return JSON_FALSE;
  return span_is(token, "null") ? JSON_NULL : JSON_WORD;
}

bool json_to_int(struct json_value value, int64_t *number) {
  return span_to_int(span_without_zero_fraction(value.text), number);
}

// Most numbers have few digits and no exponent. They and their power of ten are then exact as doubles, so the
// quotient is rounded as strtod's result is.
static bool short_decimal_parse(struct span text, double *number) {
  enum { EXACT_DIGITS = 15 };
  bool negative = span_take_prefix(&text, "-");
  uint64_t digits = 0, divisor = 0;
  if (text.size > EXACT_DIGITS) return false;
  for (size_t i = 0; i < text.size; i++) {
    divisor = text.data[i] == '.' ? 1 : divisor * 10;
    if (is_digit(text.data[i]))
      digits = digits * 10 + (uint64_t)(text.data[i] - '0');
    else if (text.data[i] != '.')
      return false;
  }
  *number = (negative ? -1.0 : 1.0) * (double)digits / (double)MAX(divisor, 1);
  return true;
}

bool json_to_double(struct json_value value, double *number) {
  if (classify_number(value.text) == JSON_WORD) return false;
  // Padding, a quote or a delimiter follows, so strtod stops where the text ends.
  if (!short_decimal_parse(value.text, number)) *number = strtod(value.text.data, NULL);
  return true;
}

static void walk_scalar(struct json *json, buffer *out) {
  struct json_value value = json_value(json);
  bool word = value.type == JSON_TOKEN && value.text.size && json_classify(value.text) == JSON_WORD;
  if (word) json->oddities |= JSON_BARE_WORD;
  if (!out) return;
  if (word || value.type == JSON_STRING)
    json_put_string(out, value.text);
  else
    buffer_add(out, value.text);
}

// Checks a value, and copies it if `out` is given.
static void walk(struct json *json, buffer *out, int depth) {
  char opener = json_peek(json);
  if ((opener | 0x20) != '{') {
    walk_scalar(json, out);
    return;
  }
  if (depth == JSON_DEPTH_LIMIT || !json_enter(json, opener)) {
    json_fail(json, json->at);
    return;
  }
  if (out) buffer_add_char(out, opener);
  struct span key = {0};
  while (opener == '{' ? json_next_member(json, &key) : json_next_element(json)) {
    if (out && opener == '{')
      json_put_key_span(out, key);
    else if (out)
      json_put_separator(out);
    walk(json, out, depth + 1);
  }
  if (out) buffer_add_char(out, opener == '{' ? '}' : ']');
}

void json_copy_value(struct json *json, buffer *out) { walk(json, out, 0); }

struct span json_skip_container(struct json *json) {
  const char *first = json->at, *last = json_skip_quickly(first);
  if (last && last <= json->end)
    json->at = last;
  else
    walk(json, NULL, 0);
  return span_between(first, json->at);
}

static struct json_value find_by_parsing(struct span object, struct span key) {
  AUTO(json_close) struct json json = json_over(object);
  struct json_value found = {JSON_ABSENT, SPAN("")};
  struct span name;
  json_enter(&json, '{');
  while (!found.type && json_next_member(&json, &name)) {
    const char *start = json_skip_space(json.at);
    struct json_value value = json_value(&json);
    if (value.type == JSON_STRING && !json.failed_at) value.text = span_between(start + 1, json.at - 1);
    if (span_equal(name, key) && !json.failed_at) found = value;
  }
  return found;
}

// Before any inner object or backslash, the quoted key with a colon after it can only be the member.
struct json_value json_find_member(struct span object, struct span key) {
  for (size_t at = 1; at < object.size; at += 16) {
    bytes16 bytes = simd_load(object.data + at);
    uint32_t inside = object.size - at >= 16 ? 0xFFFF : (1U << (object.size - at)) - 1;
    if (simd_mask((bytes == '{') | (bytes == '\\')) & inside) return find_by_parsing(object, key);
    flags16 likely = (bytes == '"') & (simd_load(object.data + at + 1) == (uint8_t)key.data[0]) &
                     (simd_load(object.data + at + key.size + 1) == '"');
    for (uint32_t quotes = simd_mask(likely) & inside; quotes; quotes &= quotes - 1) {
      const char *name = object.data + at + __builtin_ctz(quotes) + 1;
      if (memcmp(name, key.data, key.size) != 0 || *json_skip_space(name + key.size + 1) != ':') continue;
      const char *value = json_skip_space(json_skip_space(name + key.size + 1) + 1),
                 *end = json_token_end(value);
      return end == value ? find_by_parsing(object, key)
                          : (struct json_value){JSON_TOKEN, span_between(value, end)};
    }
  }
  return (struct json_value){JSON_ABSENT, SPAN("")};
}
