// Finding the end of an object or an array 64 bytes at a time, without looking at its values.
#pragma once

#include <stdbool.h>

// Just past the bracket that closes the one at `opener`, in a padded text. NULL when the quick way cannot
// be trusted: at a rare escape, a zero byte, or a quote that seems to be inside a string.
const char *json_skip_quickly(const char *opener);

// The variants behind it, for the tests that hold them to one another. A variant that this processor cannot
// run is NULL.
enum json_skip_variant { JSON_SKIP_SCALAR, JSON_SKIP_128, JSON_SKIP_256, JSON_SKIP_VARIANTS };
typedef const char *json_skip_function(const char *opener);
json_skip_function *json_skip_variant(enum json_skip_variant variant);
