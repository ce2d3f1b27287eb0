// Short forms of one column's texts that still tell different texts apart.
#pragma once

#include "base/buffer.h"
#include "base/keys.h"
#include "model/table.h"

// Set the first two members, let it learn every text, then ask for the labels.
struct labels {
  enum column_kind kind;
  size_t width;
  struct strings texts, parts;
  struct keys uses;     // (short form, word of a whole text), in `parts`; word 0 stands for the text itself
  u32_array use_counts; // how many texts have each
  struct keys given;    // (label, text), and (label, 0) for the label alone
  u32_array ordinals;   // of each text among those with its label, or how many those are
  struct span first;    // of the paths
  size_t head, tail;    // the bytes that all paths share at either end
  buffer scratch;
};

void labels_learn(struct labels *labels, struct span text);
// After those, for a text that gets no label but that they must differ from.
void labels_learn_rival(struct labels *labels, struct span text);
// Appends a printable label no wider than `width`.
void labels_add(struct labels *labels, buffer *out, struct span text);
void labels_free(struct labels *labels);
