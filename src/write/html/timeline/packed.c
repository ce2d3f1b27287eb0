#include "write/html/timeline/packed.h"

#include "wire/deflater.h"

void packed_put(buffer *json, const char *key, struct span bytes) {
  AUTO_BUFFER gzipped = {0};
  struct isal_zstream *gzip = deflater_open();
  deflater_add(gzip, bytes, true, &gzipped);
  deflater_close(gzip);
  json_put_key(json, key);
  buffer_add_char(json, '"');
  buffer_add_base64(json, buffer_span(&gzipped));
  buffer_add_char(json, '"');
}
