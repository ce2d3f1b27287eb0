// libmicrohttpd, which is loaded only to serve. It brings GnuTLS, whose start-up every other command would
// pay for.
#pragma once

#include <microhttpd.h>

#include "base/error.h"

// clang-format off
#define HTTP_FUNCTIONS(X) \
  X(start_daemon) X(stop_daemon) X(lookup_connection_value) X(lookup_connection_value_n) \
  X(create_response_from_buffer) X(create_response_from_fd64) X(add_response_header) X(queue_response) X(destroy_response)
// clang-format on

#define AS_HTTP_FUNCTION(name) __typeof__(MHD_##name) *name;
extern struct http_library { HTTP_FUNCTIONS(AS_HTTP_FUNCTION) } http;

bool http_library_load(struct error *error);
