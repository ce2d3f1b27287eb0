#include "wire/inflate.h"

#include <isa-l/igzip_lib.h>
#include <zstd_errors.h>

enum { STEP = 256 << 10 };

void inflate_expect(buffer *out, size_t size) {
  enum { TRUSTED_SIZE = 64 << 20 };
  size = MIN(size, TRUSTED_SIZE);
  memory_prefault(buffer_room(out, size + STEP), size);
}

bool inflate_zlib(struct span data, buffer *out, size_t limit) {
  AUTO_FREE struct inflate_state *state = NEW(struct inflate_state, 1);
  isal_inflate_init(state);
  state->crc_flag = ISAL_ZLIB;
  state->next_in = (uint8_t *)data.data;
  state->avail_in = (uint32_t)MIN(data.size, UINT32_MAX);
  while (out->count <= limit) {
    state->next_out = (uint8_t *)buffer_room(out, STEP);
    state->avail_out = STEP;
    int status = isal_inflate(state);
    out->count += STEP - state->avail_out;
    if (status != ISAL_DECOMP_OK) return false;
    if (state->block_state == ISAL_BLOCK_FINISH) return true;
    if (state->avail_out == STEP) return false;
  }
  return false;
}

bool inflate_zstd_failed(size_t status) {
  if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) memory_exhausted();
  return ZSTD_isError(status);
}

// A call that fails does not say what it has written. So one decodes, with no room, and another hands out.
size_t inflate_zstd_step(ZSTD_DCtx *context, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
  size_t status = ZSTD_decompressStream(context, &(ZSTD_outBuffer){out->dst}, in);
  if (!status || ZSTD_isError(status)) return status;
  return ZSTD_decompressStream(context, out, &(ZSTD_inBuffer){in->src});
}

bool inflate_zstd(struct span data, buffer *out, size_t limit) {
  ZSTD_DCtx *context = ZSTD_createDCtx();
  if (!context) memory_exhausted();
  ZSTD_inBuffer in = {data.data, data.size, 0};
  bool whole = false;
  while (!whole && out->count <= limit) {
    size_t before = in.pos;
    ZSTD_outBuffer room = {buffer_room(out, STEP), STEP, 0};
    size_t status = inflate_zstd_step(context, &in, &room);
    out->count += room.pos;
    whole = !status && in.pos == in.size;
    if (inflate_zstd_failed(status) || (!room.pos && in.pos == before)) break;
  }
  ZSTD_freeDCtx(context);
  return whole;
}
