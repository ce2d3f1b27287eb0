#include "base/utf8.h"

// The length of the valid character at the start of the text, or 0.
static size_t decode(struct span text, uint32_t *character) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  uint8_t first = (uint8_t)text.data[0];
  *character = first;
  if (first < 0x80) return 1;
  size_t length = 2 + (first >= 0xE0) + (first >= 0xF0);
  if (first < 0xC2 || first > 0xF4 || text.size < length) return 0;
  *character &= 0x7FU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((text.data[i] & 0xC0) != 0x80) return 0;
    *character = *character << 6 | (text.data[i] & 0x3F);
  }
  bool surrogate = *character >= 0xD800 && *character <= 0xDFFF;
  return *character < smallest[length] || *character > 0x10FFFF || surrogate ? 0 : length;
}

uint32_t utf8_take(struct span *rest) {
  uint32_t character;
  size_t length = decode(*rest, &character);
  *rest = span_after(*rest, MAX(length, 1));
  return length ? character : REPLACEMENT_CHARACTER;
}

void utf8_add(buffer *out, uint32_t character) {
  static const uint8_t marks[] = {0, 0xC0, 0xE0, 0xF0};
  int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  buffer_add_char(out, (char)(marks[following] | character >> 6 * following));
  while (following--) buffer_add_char(out, (char)(0x80 | (character >> 6 * following & 0x3F)));
}

bool utf8_is_valid(struct span text) {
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

// The main blocks only: wcwidth would tie the output to the user's locale.
unsigned utf8_character_width(uint32_t character) {
  static const struct {
    uint32_t first, last;
    unsigned width;
  } blocks[] = {{0x0300, 0x036F, 0}, {0x1100, 0x115F, 2}, {0x200B, 0x200F, 0},   {0x2E80, 0xA4CF, 2},
                {0xAC00, 0xD7A3, 2}, {0xF900, 0xFAFF, 2}, {0xFE00, 0xFE0F, 0},   {0xFE30, 0xFE6F, 2},
                {0xFF00, 0xFF60, 2}, {0xFFE0, 0xFFE6, 2}, {0x1F300, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2}};
  for (size_t i = 0; i < COUNT_OF(blocks) && character >= blocks[i].first; i++)
    if (character <= blocks[i].last) return blocks[i].width;
  return 1;
}

size_t utf8_width(struct span text) {
  size_t width = 0;
  while (text.size) width += utf8_character_width(utf8_take(&text));
  return width;
}
