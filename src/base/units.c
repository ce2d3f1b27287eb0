#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/error.h"

struct decimal {
  bool negative;
  struct span whole, fraction;
  int64_t exponent;
};

static struct span take_digits(struct span *rest) {
  struct span digits = {rest->data, 0};
  while (digits.size < rest->size && is_digit(rest->data[digits.size])) digits.size++;
  *rest = span_after(*rest, digits.size);
  return digits;
}

static bool split_decimal(struct span text, struct decimal *decimal) {
  enum { EXPONENT_LIMIT = 100000 };
  *decimal = (struct decimal){.negative = span_take_prefix(&text, "-")};
  if (!decimal->negative) span_take_prefix(&text, "+");
  decimal->whole = take_digits(&text);
  if (span_take_prefix(&text, ".")) decimal->fraction = take_digits(&text);
  if (!decimal->whole.size && !decimal->fraction.size) return false;
  if (!span_take_prefix(&text, "e") && !span_take_prefix(&text, "E")) return text.size == 0;
  if (!span_starts_with(text, "+-")) span_take_prefix(&text, "+");
  if (!span_to_int(text, &decimal->exponent)) return false;
  decimal->exponent = MAX(MIN(decimal->exponent, EXPONENT_LIMIT), -EXPONENT_LIMIT);
  return true;
}

// The digits of both parts as one row, continued with zeros.
static int digit_at(const struct decimal *decimal, size_t position) {
  if (position < decimal->whole.size) return decimal->whole.data[position] - '0';
  position -= decimal->whole.size;
  return position < decimal->fraction.size ? decimal->fraction.data[position] - '0' : 0;
}

bool decimal_parse(struct span text, int scale, int64_t *value) {
  struct decimal decimal;
  if (!split_decimal(text, &decimal)) return false;
  int64_t kept = (int64_t)decimal.whole.size + decimal.exponent + scale, result = 0;
  size_t written = decimal.whole.size + decimal.fraction.size;
  for (int64_t i = 0; i < kept && (result || (size_t)i < written); i++)
    if (__builtin_mul_overflow(result, 10, &result) ||
        __builtin_add_overflow(result, digit_at(&decimal, (size_t)i), &result))
      return false;
  if (kept >= 0 && digit_at(&decimal, (size_t)kept) >= 5 && __builtin_add_overflow(result, 1, &result))
    return false;
  *value = decimal.negative ? -result : result;
  return true;
}

bool duration_parse(const char *text, int64_t *nanoseconds) {
  static const struct {
    const char *name;
    int scale, factor;
  } units[] = {{"ns", 0, 1}, {"us", 3, 1},   {"µs", 3, 1}, {"ms", 6, 1},
               {"s", 9, 1},  {"min", 9, 60}, {"m", 9, 60}, {"h", 9, 3600}};
  struct span number = {text, strspn(text, "0123456789.")};
  struct span unit = span_trim(span_of(text + number.size));
  if (!unit.size) return decimal_parse(number, 9, nanoseconds) && *nanoseconds == 0;
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (span_is(unit, units[i].name))
      return decimal_parse(number, units[i].scale, nanoseconds) &&
             !__builtin_mul_overflow(*nanoseconds, units[i].factor, nanoseconds);
  return false;
}

// Three significant digits, in the largest of the units that keeps the figure under 1000.
static struct readable format_in_steps(double value, double step, const char *const *prefixes, size_t count,
                                       const char *unit) {
  size_t chosen = 0;
  for (; chosen + 1 < count && fabs(value) >= 999.5; chosen++) value /= step;
  int decimals = fabs(value) < 9.995 ? 2 : fabs(value) < 99.95;
  if (chosen == 0 && value == floor(value)) decimals = 0;
  struct readable result;
  snprintf(result.text, sizeof result.text, "%.*f%s%s%s", decimals, value,
           *prefixes[chosen] || *unit ? " " : "", prefixes[chosen], unit);
  return result;
}

struct readable format_duration(int64_t nanoseconds) {
  static const char *const prefixes[] = {"n", "µ", "m", ""};
  return format_in_steps((double)nanoseconds, 1000, prefixes, COUNT_OF(prefixes), "s");
}

struct readable format_bytes(int64_t bytes) {
  static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  return format_in_steps((double)bytes, 1024, prefixes, COUNT_OF(prefixes), "B");
}

struct readable format_scaled(double value, const char *unit) {
  static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
  return format_in_steps(value, 1000, prefixes, COUNT_OF(prefixes), unit);
}

struct readable format_count(int64_t count) {
  char digits[24];
  int length = snprintf(digits, sizeof digits, "%" PRId64, count);
  struct readable result = {0};
  for (int i = 0, out = 0; i < length; i++) {
    if (i > (count < 0) && (length - i) % 3 == 0) result.text[out++] = ',';
    result.text[out++] = digits[i];
  }
  return result;
}

struct readable format_share(double share) {
  struct readable result;
  snprintf(result.text, sizeof result.text, "%.1f%%", share > -0.0005 && share <= 0 ? 0 : share * 100);
  return result;
}

int64_t time_now(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return nanoseconds_of(now);
}

void time_sleep(int64_t nanoseconds) {
  nanosleep(&(struct timespec){nanoseconds / SECOND, nanoseconds % SECOND}, NULL);
}
