// From the debug database's labels to the names that a model's author knows.
#pragma once

#include "read/nx/spirv.h"

// Both add to `labels`, which so holds each name once, in order.
void nx_label_add(struct strings *labels, struct span label, const struct nx_names *names);
// For an api_labels cell. False when it is in no known form; it is then taken as one label.
bool nx_labels_add(struct strings *labels, struct span cell, const struct nx_names *names);
