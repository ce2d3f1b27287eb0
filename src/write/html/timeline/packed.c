#include "write/html/timeline/packed.h"

#include <isa-l/igzip_lib.h>

enum { PIECE = 64 << 10 };

static void add_gzipped(buffer *out, struct span bytes) {
  AUTO_FREE struct isal_zstream *gzip = NEW(struct isal_zstream, 1);
  AUTO_FREE uint8_t *work = NEW(uint8_t, ISAL_DEF_LVL2_DEFAULT);
  isal_deflate_init(gzip);
  gzip->gzip_flag = IGZIP_GZIP;
  gzip->level = 2;
  gzip->level_buf = work;
  gzip->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  while (gzip->internal_state.state != ZSTATE_END) {
    uint32_t given = (uint32_t)MIN(bytes.size, 1U << 30);
    gzip->next_in = (uint8_t *)bytes.data;
    gzip->avail_in = given;
    gzip->end_of_stream = given == bytes.size;
    gzip->next_out = (uint8_t *)buffer_room(out, PIECE);
    gzip->avail_out = PIECE;
    if (isal_deflate(gzip) != COMP_OK) abort(); // it refuses only wrong settings
    bytes = span_after(bytes, given - gzip->avail_in);
    out->count += PIECE - gzip->avail_out;
  }
}

static void add_base64(buffer *out, struct span bytes) {
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t at = 0; at < bytes.size; at += 3) {
    size_t size = MIN(bytes.size - at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < size; i++) bits |= (uint32_t)(uint8_t)bytes.data[at + i] << (16 - 8 * i);
    for (size_t i = 0; i < 4; i++)
      buffer_add_char(out, (char)(i <= size ? letters[bits >> (18 - 6 * i) & 63] : '='));
  }
}

void packed_put(buffer *json, const char *key, struct span bytes) {
  AUTO_BUFFER gzipped = {0};
  add_gzipped(&gzipped, bytes);
  json_put_key(json, key);
  buffer_add_char(json, '"');
  add_base64(json, buffer_span(&gzipped));
  buffer_add_char(json, '"');
}
