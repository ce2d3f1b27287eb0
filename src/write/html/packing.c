#include "write/html/packing.h"

#include "wire/deflater.h"
#include "wire/json_write.h"

void packed_put(buffer *json, const char *key, struct span bytes) {
  AUTO_BUFFER gzipped = {0};
  struct isal_zstream *gzip = deflater_open();
  deflater_add(gzip, bytes, true, &gzipped);
  deflater_close(gzip);
  if (key)
    json_put_key(json, key);
  else
    json_put_separator(json);
  buffer_add_char(json, '"');
  buffer_add_base64(json, buffer_span(&gzipped));
  buffer_add_char(json, '"');
}
