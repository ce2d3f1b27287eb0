#pragma once

#include "base/buffer.h"

// Appends a name as its source spells it.
void spell_name(buffer *out, struct span name);
// Appends a C++ name without its return type, template arguments and parameters. Other names stay as they
// are.
void short_name(buffer *out, struct span name);
// Appends a short name that is printable, and no longer than suits a sentence.
void name_for_sentence(buffer *out, struct span name);
// Appends at most `width` columns of valid UTF-8, with an ellipsis for the middle if it must.
void fit_to_width(buffer *out, struct span text, size_t width);
