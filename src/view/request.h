// A request's parameters, and its reply.
#pragma once

#include "view/http_library.h"

#include "base/buffer.h"

struct request {
  struct MHD_Connection *connection;
  const char *bad_parameter; // one that was missing or malformed
};

// Empty when it is absent.
struct span request_text(const struct request *request, const char *name);
// Both set `bad_parameter` when they cannot give what was asked for. An absent list is empty.
int64_t request_int(struct request *request, const char *name);
void request_ids(struct request *request, const char *name, u32_array *ids);

struct reply {
  unsigned status;
  const char *type;
  buffer body;
  bool has_file; // which is then the body
  int descriptor;
};

// Replaces the reply with a line of text.
void reply_refuse(struct reply *reply, unsigned status, const char *format, ...) PRINTF_LIKE(3);
// Takes over the body or the file.
enum MHD_Result reply_send(struct reply *reply, struct MHD_Connection *connection);
