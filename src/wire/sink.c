#include "wire/sink.h"

#include <isa-l/igzip_lib.h>

enum { GATHERED_SIZE = 256 << 10, GZIP_PIECE = 64 << 10 };

bool sink_open(struct sink *sink, const char *path, bool gzip, struct error *error) {
  *sink = (struct sink){0};
  if (!output_open(&sink->output, path, error)) return false;
  if (!gzip) return true;
  if (!output_accepts_binary(&sink->output, error)) {
    output_abandon(&sink->output);
    return false;
  }
  sink->gzip = NEW(struct isal_zstream, 1);
  isal_deflate_init(sink->gzip);
  sink->gzip->gzip_flag = IGZIP_GZIP;
  sink->gzip->level = 2;
  sink->gzip->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  sink->gzip->level_buf = NEW(uint8_t, ISAL_DEF_LVL2_DEFAULT);
  return true;
}

static void write_plain(struct sink *sink, struct span piece) {
  if (!sink->failed) sink->failed = !output_write(&sink->output, piece, &sink->failure);
}

static void write_gzip(struct sink *sink, struct span piece, bool last) {
  struct isal_zstream *gzip = sink->gzip;
  char compressed[GZIP_PIECE];
  while (!sink->failed && (piece.size || (last && gzip->internal_state.state != ZSTATE_END))) {
    uint32_t given = (uint32_t)MIN(piece.size, 1U << 30);
    gzip->next_in = (uint8_t *)piece.data;
    gzip->avail_in = given;
    gzip->end_of_stream = last && given == piece.size;
    gzip->next_out = (uint8_t *)compressed;
    gzip->avail_out = sizeof compressed;
    if (isal_deflate(gzip) != COMP_OK) {
      sink->failed = true;
      error_set(&sink->failure, "%s: cannot compress it", sink->output.name);
    }
    piece = span_after(piece, given - gzip->avail_in);
    write_plain(sink, (struct span){compressed, sizeof compressed - gzip->avail_out});
  }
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
  if (sink->gzip) free(sink->gzip->level_buf);
  free(sink->gzip);
  sink->gzip = NULL;
  buffer_free(&sink->bytes);
}
