#include "base/bounds.h"

#include "base/units.h"

bool bounds_check_expansion(uint64_t packed, uint64_t unpacked, struct error *error) {
  if (unpacked <= EXPANSION_ALLOWANCE || (unpacked - EXPANSION_ALLOWANCE) / EXPANSION_RATIO_LIMIT < packed)
    return true;
  error_set(error, "it expands to over %s times its size, which is the limit",
            format_count(EXPANSION_RATIO_LIMIT).text);
  return FAIL_FIX(error, "if you trust it, unpack it first, or record it without compression");
}

bool bounds_check_whole(uint64_t size, struct error *error) {
  if (size <= WHOLE_TEXT_LIMIT) return true;
  error_set(error, "%s or more of it would have to be held at once, which is the limit",
            format_bytes(WHOLE_TEXT_LIMIT + 1).text);
  return FAIL_FIX(error, "check that it is the right file, or record a shorter run");
}
