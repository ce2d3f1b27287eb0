// Undoing the compression of a block that is whole in memory.
#pragma once

#include <zstd.h>

#include "base/buffer.h"

// Both append to `out`. False when the data is damaged, or holds more than `limit` bytes; what came before
// that is kept.
bool inflate_zlib(struct span data, buffer *out, size_t limit);
bool inflate_zstd(struct span data, buffer *out, size_t limit);

// ZSTD_decompressStream, a block at a time, such that all that precedes damage comes out.
size_t inflate_zstd_step(ZSTD_DCtx *context, ZSTD_inBuffer *in, ZSTD_outBuffer *out);
// Whether a status from libzstd says that the data is bad. A want of memory does not return.
bool inflate_zstd_failed(size_t status);
// Makes room at once for as much as a header says will come, within reason.
void inflate_expect(buffer *out, size_t size);
