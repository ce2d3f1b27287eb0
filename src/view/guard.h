// Who may ask the server anything.
#pragma once

#include "base/error.h"
#include "base/span.h"

enum { TOKEN_SIZE = 32 };

struct token {
  char text[TOKEN_SIZE + 1];
};

bool token_make(struct token *token, struct error *error);
// Removes "/TOKEN" from the front of a path. The time that it takes says nothing about the token.
bool token_take(const struct token *token, struct span *path);

// Whether a Host header names loopback. Another site can point its own name here, but cannot send one of
// these. Any port will do, since a forwarded one may differ.
bool host_is_loopback(struct span host);
