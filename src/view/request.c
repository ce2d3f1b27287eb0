#include "view/request.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/keys.h"

// The page adds a content policy of its own, which knows its script.
static const char *const headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy", "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"},
    {"Cross-Origin-Opener-Policy", "same-origin-allow-popups"}, // Perfetto's page is one
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"}, // the address holds the token
    {"X-Content-Type-Options", "nosniff"},
};

struct span request_text(const struct request *request, const char *name) {
  struct span text = {0};
  http.lookup_connection_value_n(request->connection, MHD_GET_ARGUMENT_KIND, name, strlen(name), &text.data,
                                 &text.size);
  return text.data ? text : SPAN("");
}

int64_t request_int(struct request *request, const char *name) {
  int64_t value = 0;
  if (!span_to_int(request_text(request, name), &value)) request->bad_parameter = name;
  return value;
}

void request_ids(struct request *request, const char *name, u32_array *ids) {
  // An id counts once, so repeating it cannot swell the answer.
  AUTO(keys_free) struct keys seen = {0};
  for (struct span rest = request_text(request, name); rest.size;) {
    int64_t id;
    if (!span_to_int(span_take_until(&rest, ','), &id) || id < 0 || id >= NONE)
      request->bad_parameter = name;
    else if (keys_add(&seen, (uint64_t)id, 0) == ids->count)
      ARRAY_PUSH(*ids, (uint32_t)id);
  }
}

void reply_refuse(struct reply *reply, unsigned status, const char *format, ...) {
  char line[sizeof(struct error)];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  buffer_free(&reply->body);
  *reply = (struct reply){status, "text/plain; charset=utf-8"};
  buffer_format(&reply->body, "%s\n", line);
}

static struct MHD_Response *make_response(struct reply *reply) {
  if (!reply->has_file)
    return http.create_response_from_buffer(reply->body.count, reply->body.items, MHD_RESPMEM_MUST_FREE);
  return http.create_response_from_fd64((uint64_t)lseek(reply->descriptor, 0, SEEK_END), reply->descriptor);
}

enum MHD_Result reply_send(struct reply *reply, struct MHD_Connection *connection) {
  struct MHD_Response *response = make_response(reply);
  if (!response) {
    buffer_free(&reply->body);
    if (reply->has_file) close(reply->descriptor);
    return MHD_NO;
  }
  bool ok = http.add_response_header(response, "Content-Type", reply->type);
  for (size_t i = 0; i < COUNT_OF(headers); i++)
    ok = ok && http.add_response_header(response, headers[i][0], headers[i][1]);
  if (reply->status == MHD_HTTP_METHOD_NOT_ALLOWED)
    ok = ok && http.add_response_header(response, "Allow", "GET");
  ok = ok && http.queue_response(connection, reply->status, response);
  http.destroy_response(response);
  return ok ? MHD_YES : MHD_NO;
}
