#include "view/server.h"

#include <errno.h>
#include <netinet/in.h>
#include <unistd.h>

enum {
  CONNECTIONS_LIMIT = 128,
  REQUEST_BYTES_LIMIT = 256 << 10, // the line and the headers; there is no body
  IDLE_SECONDS_LIMIT = 60,
};

static bool fail_to_listen(unsigned port, struct error *error) {
  error_set_system(error, "cannot listen on port %u", port);
  if (error->system_code == EADDRINUSE || error->system_code == EACCES)
    error_set_fix(error, "give another --port, or leave it out to get a free one");
  return false;
}

bool server_bind(struct server *server, unsigned port, struct error *error) {
  *server = (struct server){-1};
  if (!http_library_load(error)) return false;
  *server = (struct server){socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int yes = 1;
  if (server->socket < 0 || setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(server->socket, (struct sockaddr *)&address, size) != 0 ||
      listen(server->socket, SOMAXCONN) != 0 ||
      getsockname(server->socket, (struct sockaddr *)&address, &size) != 0)
    return fail_to_listen(port, error);
  server->port = ntohs(address.sin_port);
  return token_make(&server->token, error);
}

char *server_address(const struct server *server) {
  return memory_format("http://127.0.0.1:%u/%s/", server->port, server->token.text);
}

static struct span header(struct MHD_Connection *connection, const char *name) {
  return span_of(http.lookup_connection_value(connection, MHD_HEADER_KIND, name));
}

// Any Transfer-Encoding, even an empty one, makes libmicrohttpd wait for a body.
static bool has_body(struct MHD_Connection *connection) {
  struct span length = header(connection, "Content-Length");
  return http.lookup_connection_value(connection, MHD_HEADER_KIND, "Transfer-Encoding") ||
         (length.size && !span_is(length, "0"));
}

// Leaves in `path` what follows the token.
static bool admit(const struct server *server, struct MHD_Connection *connection, const char *method,
                  struct span *path, struct reply *reply) {
  if (!host_is_loopback(header(connection, "Host")))
    reply_refuse(reply, MHD_HTTP_FORBIDDEN, "This server answers only as 127.0.0.1 or localhost.");
  else if (!token_take(&server->token, path) || !span_take_prefix(path, "/"))
    reply_refuse(
        reply, MHD_HTTP_FORBIDDEN,
        "Use the whole address that sonde view printed, with its last slash. Each run has a new one.");
  else if (strcmp(method, "GET") != 0)
    reply_refuse(reply, MHD_HTTP_METHOD_NOT_ALLOWED, "This server answers only GET.");
  else if (has_body(connection))
    reply_refuse(reply, MHD_HTTP_BAD_REQUEST, "A request has no body.");
  return !reply->status;
}

// It is called after the headers, and again at the request's end. A reply to the first call closes the
// connection, with the body unread.
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version UNUSED, const char *body UNUSED,
                              size_t *body_size UNUSED, // NOLINT(readability-non-const-parameter)
                              void **admitted) {
  struct server *server = context;
  struct span path = span_of(url);
  struct reply reply = {0};
  if (!admit(server, connection, method, &path, &reply)) return reply_send(&reply, connection);
  if (!*admitted) {
    *admitted = server;
    return MHD_YES;
  }
  site_answer(server->site, path, &(struct request){connection}, &reply);
  return reply_send(&reply, connection);
}

// Each connection has a thread, so that a slow answer holds up no other.
bool server_serve(struct server *server, struct site *site, struct error *error) {
  server->site = site;
  server->daemon = http.start_daemon(
      MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL, answer,
      server, MHD_OPTION_LISTEN_SOCKET, server->socket, MHD_OPTION_CONNECTION_LIMIT,
      (unsigned)CONNECTIONS_LIMIT, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES_LIMIT,
      MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS_LIMIT, MHD_OPTION_END);
  server->socket = -1; // libmicrohttpd closes it, even when it cannot start its thread
  return server->daemon || FAIL_SYSTEM(error, "cannot start the server");
}

void server_close(struct server *server) {
  if (server->daemon) http.stop_daemon(server->daemon);
  if (server->socket >= 0) close(server->socket);
  *server = (struct server){-1};
}
