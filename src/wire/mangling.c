#include "wire/mangling.h"

#include "wire/archive.h"

static bool is_binary_byte(char byte) { return (uint8_t)byte < '\t'; }

static bool is_binary(struct span head) {
  struct span text = span_trim(head);
  // Profilers leave control characters unescaped in their JSON.
  if (span_starts_with(text, "{") || span_starts_with(text, "[")) return false;
  for (size_t i = 0; i < head.size; i++)
    if (is_binary_byte(head.data[i])) return true;
  return false;
}

// Whether every LF follows a CR, even amid binary data. A number can hold those two bytes by chance, but then
// its neighbours repeat, so only different surroundings count.
static bool has_gained_returns(struct span head) {
  enum { ENOUGH = 4 };
  uint16_t seen[ENOUGH];
  size_t count = 0;
  const char *end = head.data + head.size;
  for (const char *at = head.data; at < end && (at = memchr(at, '\n', (size_t)(end - at))); at++) {
    size_t i = (size_t)(at - head.data);
    if (i == 0 || head.data[i - 1] != '\r') return false;
    if (i < 2 || i + 1 == head.size || count == ENOUGH) continue;
    char before = head.data[i - 2], after = head.data[i + 1];
    uint16_t around = (uint16_t)((uint8_t)before << 8 | (uint8_t)after);
    bool is_new = is_binary_byte(before) || is_binary_byte(after);
    for (size_t j = 0; j < count; j++) is_new &= seen[j] != around;
    if (is_new) seen[count++] = around;
  }
  // Protobuf profiles begin with the byte of an LF.
  return count == ENOUGH || span_starts_with(head, "\r\n");
}

bool mangling_check(const struct stream *stream, struct span head, struct error *error) {
  if (stream_is_marked_as_text(stream) && is_binary(head))
    error_set(error, "it is a binary file that was ruined by saving it as text, as > does in PowerShell");
  else if (!archive_recognises(head) && has_gained_returns(head) && is_binary(head))
    error_set(error, "it is a binary file that was ruined by turning its line ends into CRLF");
  else
    return true;
  return FAIL_FIX(error,
                  "copy the original again byte for byte: with scp or adb pull, not through a redirect; "
                  "in Git, mark it as binary in .gitattributes");
}
