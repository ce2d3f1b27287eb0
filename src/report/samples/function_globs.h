// Finding the functions that a user means.
#pragma once

#include "base/intern.h"

// By string: whether it is among `names` and matches. Where no whole name does, names are matched without
// their template arguments, and then also without their namespaces, classes and script files. The caller
// frees the result. NULL if nothing matches.
bool *match_functions(const struct strings *strings, const u32_array *names, const text_list *globs);
