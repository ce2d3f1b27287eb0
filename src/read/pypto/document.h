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

// A parser of a document that is read piece by piece. Reading on ends the life of the spans taken before.
struct document_parser {
  struct document *document;
  struct error *error;
  struct json json;
  bool unreadable; // `error` says why
};

// Reads on until the text holds enough for any element but one with a long value.
void document_look_ahead(struct document_parser *parser);
// Reads on until the text holds the whole of the next value, which is not taken.
void document_hold_value(struct document_parser *parser);

// Hashes use all 64 bits, and must not pass through a double. Some writers give them signed.
bool hash_parse(struct span text, uint64_t *hash);
