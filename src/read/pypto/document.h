// What the parsers of PyPTO's files share. The files are small enough to hold whole.
#pragma once

#include "wire/json.h"
#include "wire/stream.h"

// Fails with the place at which the parser gave up, if it did.
bool document_check(const struct json *json, const buffer *text, struct error *error);
// Hashes use all 64 bits, and must not pass through a double. Some writers give them signed.
bool hash_parse(struct span text, uint64_t *hash);
