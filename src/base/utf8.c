#include "base/utf8.h"

#include <utf8proc.h>

// The length of the valid character at the start of the text, or 0.
static size_t decode(struct span text, uint32_t *character) {
  utf8proc_ssize_t length =
      utf8proc_iterate((const uint8_t *)text.data, (utf8proc_ssize_t)MIN(text.size, 4), (int32_t *)character);
  return (size_t)MAX(length, 0);
}

uint32_t utf8_take(struct span *rest) {
  uint32_t character;
  size_t length = decode(*rest, &character);
  *rest = span_after(*rest, MAX(length, 1));
  return length ? character : REPLACEMENT_CHARACTER;
}

void utf8_add(buffer *out, uint32_t character) {
  uint8_t bytes[4];
  buffer_add(out, (struct span){(char *)bytes, (size_t)utf8proc_encode_char((int32_t)character, bytes)});
}

static bool is_ascii(struct span text) {
  uint64_t seen = 0, word;
  size_t at = 0;
  for (; at + sizeof word <= text.size; at += sizeof word) {
    memcpy(&word, text.data + at, sizeof word);
    seen |= word;
  }
  for (; at < text.size; at++) seen |= (uint8_t)text.data[at];
  return !(seen & UINT64_C(0x8080808080808080));
}

bool utf8_is_valid(struct span text) {
  if (is_ascii(text)) return true;
  for (size_t at = 0, length; at < text.size; at += length) {
    uint32_t character;
    length = (uint8_t)text.data[at] < 0x80 ? 1 : decode(span_after(text, at), &character);
    if (!length) return false;
  }
  return true;
}

void utf8_add_repaired(buffer *out, struct span text) {
  if (utf8_is_valid(text))
    buffer_add(out, text);
  else
    while (text.size) utf8_add(out, utf8_take(&text));
}

// Unicode's bidirectional controls, and its separators of lines and paragraphs.
static bool reorders_text(uint32_t character) {
  return character == 0x061C || character == 0x200E || character == 0x200F ||
         (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

void utf8_add_printable(buffer *out, struct span text) {
  while (text.size) {
    uint32_t character = utf8_take(&text);
    if (character < 0x20 || (character >= 0x7F && character < 0xA0))
      buffer_format(out, "\\x%02x", character);
    else if (reorders_text(character))
      buffer_format(out, "\\u%04x", character);
    else
      utf8_add(out, character);
  }
}

// wcwidth would tie the output to the user's locale.
unsigned utf8_character_width(uint32_t character) { return (unsigned)utf8proc_charwidth((int32_t)character); }

size_t utf8_width(struct span text) {
  size_t width = 0;
  while (text.size) width += utf8_character_width(utf8_take(&text));
  return width;
}
