#include "view/guard.h"

#include <strings.h>
#include <sys/random.h>

#include "base/buffer.h"

bool token_make(struct token *token, struct error *error) {
  char bytes[TOKEN_SIZE / 2];
  if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) return FAIL_SYSTEM(error, "cannot make a token");
  AUTO_BUFFER hex = {0};
  buffer_add_hex(&hex, (struct span){bytes, sizeof bytes});
  memcpy(token->text, buffer_text(&hex), sizeof token->text);
  return true;
}

bool token_take(const struct token *token, struct span *path) {
  if (!span_take_prefix(path, "/") || path->size < TOKEN_SIZE) return false;
  volatile unsigned difference = 0;
  for (size_t i = 0; i < TOKEN_SIZE; i++) difference |= (unsigned char)(path->data[i] ^ token->text[i]);
  *path = span_after(*path, TOKEN_SIZE);
  return !difference;
}

static bool is_port_or_nothing(struct span rest) {
  if (rest.size && !span_take_prefix(&rest, ":")) return false;
  for (size_t i = 0; i < rest.size; i++)
    if (!is_digit(rest.data[i])) return false;
  return true;
}

bool host_is_loopback(struct span host) {
  static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    size_t size = strlen(names[i]);
    if (host.size >= size && strncasecmp(host.data, names[i], size) == 0)
      return is_port_or_nothing(span_after(host, size));
  }
  return false;
}
