// Names from inputs are arbitrary bytes. These make them safe for each place where they are shown.
#pragma once

#include "base/buffer.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

// Takes one character from a text that is not empty. A byte that begins none gives U+FFFD.
uint32_t utf8_take(struct span *rest);
void utf8_add(buffer *out, uint32_t character);
bool utf8_is_valid(struct span text);
// Replaces what is not UTF-8 with U+FFFD.
void utf8_add_repaired(buffer *out, struct span text);
// Also spells out control characters, so that no text can drive a terminal.
void utf8_add_printable(buffer *out, struct span text);
// Terminal columns.
unsigned utf8_character_width(uint32_t character);
size_t utf8_width(struct span text);
