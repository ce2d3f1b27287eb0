// Writing gzip, a piece at a time.
#pragma once

#include "base/buffer.h"

struct isal_zstream *deflater_open(void);
// Appends to `out` whatever is ready, and after the last piece, all the rest.
void deflater_add(struct isal_zstream *gzip, struct span piece, bool last, buffer *out);
// Takes NULL too.
void deflater_close(struct isal_zstream *gzip);
