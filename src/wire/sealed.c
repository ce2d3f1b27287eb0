#include "wire/sealed.h"

#include <inttypes.h>

#include "base/files.h"
#include "wire/proto_write.h"
#include "wire/sink.h"
#include "wire/stream.h"

#define MARK "sonde summary\n"

bool sealed_write(const char *path, struct span message, struct error *error) {
  struct sink sink;
  if (!sink_open(&sink, path, true, error)) return false;
  buffer_add_text(&sink.bytes, MARK);
  proto_put_varint(&sink.bytes, SEALED_VERSION);
  sink_write(&sink, message);
  return sink_finish(&sink, error);
}

bool sealed_fail_damaged(const char *path, struct error *error) {
  error_set(error, "%s: this file of a summary is damaged", path);
  return FAIL_FIX(error, "copy it again, or remove it and run the same sonde summarize again");
}

bool sealed_read(const char *path, buffer *message, struct error *error) {
  struct stream *stream;
  if (!path_is_file(path)) return sealed_fail_damaged(path, error);
  if (!stream_open(&stream, path, NULL, error)) return FAIL_IN(error, "%s", path);
  bool ok = stream_read_all(stream, message, error), damaged = stream_damage(stream);
  stream_close(stream);
  if (!ok) return FAIL_IN(error, "%s", path);
  struct cursor cursor = proto_message(buffer_span(message));
  bool marked = span_is(cursor_bytes(&cursor, strlen(MARK)), MARK);
  uint64_t version = proto_varint(&cursor);
  if (damaged || !marked || !version) return sealed_fail_damaged(path, error);
  buffer_remove_front(message, message->count - cursor_left(&cursor));
  if (version <= SEALED_VERSION) return true;
  error_set(error, "%s: it is in summary format %" PRIu64 ", and this Sonde reads up to %d", path, version,
            SEALED_VERSION);
  return FAIL_FIX(error, "use a newer Sonde");
}
