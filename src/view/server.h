// The loopback server.
//
// It is bound (it has its address, and callers wait), then serving, then closed.
#pragma once

#include "view/guard.h"
#include "view/site.h"

struct server {
  int socket; // or -1
  unsigned port;
  struct token token;
  struct site *site;
  struct MHD_Daemon *daemon;
};

// Port 0 takes any that is free. Close the server whatever the result.
bool server_bind(struct server *server, unsigned port, struct error *error);
// With the token. The caller frees it.
char *server_address(const struct server *server);
// Answers on threads of its own.
bool server_serve(struct server *server, struct site *site, struct error *error);
// Waits for the answers that are being worked out.
void server_close(struct server *server);
