#include "wire/json_write.h"

#include <math.h>

#include "base/utf8.h"

void json_put_separator(buffer *out) {
  if (out->count && !strchr("{[:,\n", ARRAY_LAST(*out))) buffer_add_char(out, ',');
}

static bool is_plain(char c) { return c >= ' ' && c < 0x7F && c != '"' && c != '\\'; }

static void put_special(buffer *out, uint32_t character) {
  if (character == '"' || character == '\\')
    buffer_format(out, "\\%c", character);
  else if (character == '\n')
    buffer_add_text(out, "\\n");
  else if (character < ' ' || (character >= 0x7F && character < 0xA0))
    buffer_format(out, "\\u%04x", character);
  else
    utf8_add(out, character);
}

void json_put_string(buffer *out, struct span text) {
  buffer_add_char(out, '"');
  while (text.size) {
    size_t plain = 0;
    while (plain < text.size && is_plain(text.data[plain])) plain++;
    buffer_add(out, (struct span){text.data, plain});
    text = span_after(text, plain);
    if (text.size) put_special(out, utf8_take(&text));
  }
  buffer_add_char(out, '"');
}

void json_put_double(buffer *out, double value) {
  if (isfinite(value))
    buffer_add_double(out, value);
  else
    buffer_add_text(out, "null");
}

void json_put_key_span(buffer *out, struct span key) {
  json_put_separator(out);
  json_put_string(out, key);
  buffer_add_char(out, ':');
}

void json_put_open(buffer *out, const char *key, char opener) {
  if (key)
    json_put_key(out, key);
  else
    json_put_separator(out);
  buffer_add_char(out, opener);
}

static void new_line(buffer *out, size_t depth) {
  buffer_add_char(out, '\n');
  buffer_add_repeated(out, "  ", depth);
}

void json_put_indented(buffer *out, struct span compact) {
  size_t depth = 0;
  bool in_string = false, escaped = false, just_opened = false;
  for (size_t i = 0; i < compact.size; i++) {
    char c = compact.data[i];
    bool opens = !in_string && (c == '{' || c == '['), closes = !in_string && (c == '}' || c == ']');
    depth -= closes;
    if (just_opened != closes) new_line(out, depth);
    buffer_add_char(out, c);
    if (!in_string && c == ',') new_line(out, depth);
    if (!in_string && c == ':') buffer_add_char(out, ' ');
    depth += opens;
    just_opened = opens;
    in_string ^= c == '"' && !escaped;
    escaped = c == '\\' && !escaped;
  }
  buffer_add_char(out, '\n');
}
