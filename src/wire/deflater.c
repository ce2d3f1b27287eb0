#include "wire/deflater.h"

#include <isa-l/igzip_lib.h>

enum { ROOM = 64 << 10 };

struct isal_zstream *deflater_open(void) {
  struct isal_zstream *gzip = NEW(struct isal_zstream, 1);
  isal_deflate_init(gzip);
  gzip->gzip_flag = IGZIP_GZIP;
  gzip->level = 2;
  gzip->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  gzip->level_buf = NEW(uint8_t, ISAL_DEF_LVL2_DEFAULT);
  return gzip;
}

void deflater_add(struct isal_zstream *gzip, struct span piece, bool last, buffer *out) {
  while (piece.size || (last && gzip->internal_state.state != ZSTATE_END)) {
    uint32_t given = (uint32_t)MIN(piece.size, 1U << 30);
    gzip->next_in = (uint8_t *)piece.data;
    gzip->avail_in = given;
    gzip->end_of_stream = last && given == piece.size;
    gzip->next_out = (uint8_t *)buffer_room(out, ROOM);
    gzip->avail_out = ROOM;
    if (isal_deflate(gzip) != COMP_OK) abort(); // it refuses only wrong settings
    piece = span_after(piece, given - gzip->avail_in);
    out->count += ROOM - gzip->avail_out;
  }
}

void deflater_close(struct isal_zstream *gzip) {
  if (gzip) free(gzip->level_buf);
  free(gzip);
}
