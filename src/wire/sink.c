#include "wire/sink.h"

#include "wire/deflater.h"

enum { GATHERED_SIZE = 256 << 10 };

bool sink_open(struct sink *sink, const char *path, bool gzip, struct error *error) {
  *sink = (struct sink){0};
  if (!output_open(&sink->output, path, error)) return false;
  if (!gzip) return true;
  if (!output_accepts_binary(&sink->output, error)) {
    output_abandon(&sink->output);
    return false;
  }
  sink->gzip = deflater_open();
  return true;
}

static void write_plain(struct sink *sink, struct span piece) {
  if (!sink->failed) sink->failed = !output_write(&sink->output, piece, &sink->failure);
}

static void write_gzip(struct sink *sink, struct span piece, bool last) {
  if (sink->failed) return;
  sink->compressed.count = 0;
  deflater_add(sink->gzip, piece, last, &sink->compressed);
  write_plain(sink, buffer_span(&sink->compressed));
}

static void write_piece(struct sink *sink, struct span piece, bool last) {
  if (sink->gzip)
    write_gzip(sink, piece, last);
  else
    write_plain(sink, piece);
}

static void flush(struct sink *sink, bool last) {
  write_piece(sink, buffer_span(&sink->bytes), last);
  sink->bytes.count = 0;
}

void sink_drain(struct sink *sink) {
  if (sink->bytes.count >= GATHERED_SIZE) flush(sink, false);
}

void sink_write(struct sink *sink, struct span piece) {
  flush(sink, false);
  write_piece(sink, piece, false);
}

bool sink_finish(struct sink *sink, struct error *error) {
  flush(sink, true);
  if (sink->failed) *error = sink->failure;
  bool ok = !sink->failed && output_commit(&sink->output, error);
  sink_abandon(sink);
  return ok;
}

void sink_abandon(struct sink *sink) {
  output_abandon(&sink->output);
  deflater_close(sink->gzip);
  sink->gzip = NULL;
  buffer_free(&sink->bytes);
  buffer_free(&sink->compressed);
}
