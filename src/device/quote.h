// The one way for text to get into a shell's command line.
#pragma once

#include "base/buffer.h"

// Appends a space and the word, in a form that a POSIX shell reads back unchanged.
void quote_word(buffer *line, const char *word);
