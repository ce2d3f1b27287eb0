// What Ascend's tasks and files are, in either of its forms.
#pragma once

#include "model/schema/slices.h"

// A task that `lacks_operator` is not work, as in the vendor's own tables.
enum slice_class ascend_class_of_task(struct span name, struct span type, bool *lacks_operator);
// Whether another file in the folder `root` holds the same capture, and more of it.
bool ascend_has_better_export(const char *path, const char *root);
