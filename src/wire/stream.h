// An input read once from start to end, with gzip, zstd, byte-order marks, UTF-16 and UTF-32 undone.
// Errors give the cause alone; the caller knows what to call the input.
#pragma once

#include "base/buffer.h"
#include "base/progress.h"

struct stream;

// "-" is standard input. `progress`, if given, advances by the bytes taken from the file.
bool stream_open(struct stream **stream, const char *path, struct progress *progress, struct error *error);
void stream_close(struct stream *stream);

// Appends `size` bytes, or fewer at the end of the stream.
bool stream_read(struct stream *stream, buffer *bytes, size_t size, struct error *error);
// Refuses a plain file past WHOLE_TEXT_LIMIT before any of it is read.
bool stream_check_whole(const struct stream *stream, struct error *error);
// Appends all that remains, up to WHOLE_TEXT_LIMIT.
bool stream_read_all(struct stream *stream, buffer *text, struct error *error);
// The next `size` bytes, or all that remain, without taking them. Valid until the next call.
bool stream_peek(struct stream *stream, size_t size, struct span *bytes, struct error *error);
// Damaged compression ends a stream early and is no error. This says what was wrong, or gives NULL.
const char *stream_damage(const struct stream *stream);
// How much of the file itself has been read, or given as a blob.
uint64_t stream_file_bytes(const struct stream *stream);
// Whether it had a byte-order mark, or was UTF-16 or UTF-32.
bool stream_is_marked_as_text(const struct stream *stream);

// Appends a whole file of text. Here damaged compression is an error, and errors name the file.
bool stream_read_file(const char *path, buffer *text, struct error *error);
// Appends up to `size` bytes from the start of a file. False if it is no plain file, or cannot be read.
bool stream_read_head(const char *path, size_t size, buffer *head);
// Appends up to `size` bytes from the end, without taking them. False unless it is a plain file as stored.
bool stream_peek_end(const struct stream *stream, size_t size, buffer *end);
// The path that a file had before gzip or zstd renamed it, which the caller frees; or NULL.
char *path_without_compression(const char *path);

// A file that can be read at any offset.
struct blob {
  int descriptor;
  uint64_t size;
};

// All of a stream from which nothing has been taken. A plain file is used in place, and anything else is
// spooled to disk. The caller closes the descriptor.
bool stream_to_blob(struct stream *stream, struct blob *blob, struct error *error);
// Replaces a stream with one at the start of its blob, which reports the same damage.
bool stream_rewind(struct stream **stream, struct blob blob, struct error *error);
