#include "device/quote.h"

void quote_word(buffer *line, const char *word) {
  buffer_add_text(line, " '");
  for (; *word; word++) {
    if (*word == '\'')
      buffer_add_text(line, "'\\''");
    else
      buffer_add_char(line, *word);
  }
  buffer_add_char(line, '\'');
}
