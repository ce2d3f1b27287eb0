// What the parsers of PyPTO's files share.
#pragma once

#include "wire/json.h"
#include "wire/stream.h"

// A file's text, of which only a part need be in memory. That is far quicker than holding a large one whole.
struct document {
  struct stream *stream; // NULL once `text` reaches the end of the file
  buffer text;
  uint64_t offset; // of `text`
};

// Drops the first `used` bytes of the text, and reads at least as many as remain, or up to the end. A failure
// ends the document too.
bool document_advance(struct document *document, size_t used, struct error *error);
bool document_read_rest(struct document *document, struct error *error);
// Fails with the place at which a parser of the text gave up, if it did.
bool document_check(const struct document *document, const struct json *json, struct error *error);

// Hashes use all 64 bits, and must not pass through a double. Some writers give them signed.
bool hash_parse(struct span text, uint64_t *hash);
