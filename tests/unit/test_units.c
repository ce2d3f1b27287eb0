#include <math.h>

#include "base/numbers.h"
#include "base/units.h"
#include "support.h"

static int64_t decimal(const char *text, int scale) {
  int64_t value = 0;
  if (!decimal_parse(span_of(text), scale, &value)) fail_msg("%s was refused", text);
  return value;
}

TEST(decimals_are_exact_where_a_double_is_not) {
  assert_int_equal(decimal("1712345678901234.567", 3), 1712345678901234567);
  assert_int_equal(decimal("9223372036854775807", 0), INT64_MAX);
  assert_int_equal(decimal("-2.5", 0), -3);
  assert_int_equal(decimal("+.5", 0), 1);
  assert_int_equal(decimal("0.4999999999999999999999", 0), 0);
  assert_int_equal(decimal("5.E+2", 0), 500);
  assert_int_equal(decimal("0e999999999", 9), 0);
  assert_int_equal(decimal("9e-999999999", 9), 0);
}

TEST(what_is_no_decimal_or_too_large_is_refused) {
  const char *refused[] = {"",
                           "-",
                           ".",
                           "e5",
                           "1e",
                           "1e+",
                           "1e+-5",
                           "1.2.3",
                           "1 ",
                           "0x10",
                           "nan",
                           "-+1",
                           "1e19",
                           "9223372036854775808",
                           "9223372036854775807.5"};
  int64_t value;
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    if (decimal_parse(span_of(refused[i]), 0, &value)) fail_msg("%s was accepted", refused[i]);
}

TEST(decimals_agree_with_wide_integer_arithmetic) {
  for (int round = 0; round < 50000; round++) {
    uint64_t digits = random_bits() >> random_below(64);
    int places = (int)random_below(12), exponent = (int)random_below(17) - 8, scale = (int)random_below(10);
    bool negative = random_below(2);
    AUTO_FREE char *row = memory_format("%0*ju", places + 1, (uintmax_t)digits);
    int whole = (int)strlen(row) - places;
    AUTO_FREE char *text =
        memory_format("%s%.*s.%se%d", negative ? "-" : "", whole, row, row + whole, exponent);

    __int128_t exact = digits, divisor = 1;
    for (int i = 0; i < exponent + scale - places; i++) exact *= 10;
    for (int i = 0; i > exponent + scale - places; i--) divisor *= 10;
    exact = (exact + divisor / 2) / divisor;
    int64_t value;
    assert_int_equal(decimal_parse(span_of(text), scale, &value), exact <= INT64_MAX);
    if (exact <= INT64_MAX) assert_int_equal(value, (int64_t)(negative ? -exact : exact));
  }
}

TEST(durations_need_their_unit) {
  const struct {
    const char *text;
    int64_t value;
  } accepted[] = {{"0", 0},
                  {"7ns", 7},
                  {"2µs", 2000},
                  {"1.5ms", 1500000},
                  {"3 s", 3 * SECOND},
                  {"1.5min", 90 * SECOND},
                  {"2h", 7200 * SECOND}};
  int64_t value;
  for (size_t i = 0; i < COUNT_OF(accepted); i++) {
    assert_true(duration_parse(accepted[i].text, &value));
    assert_int_equal(value, accepted[i].value);
  }
  const char *refused[] = {"", "5", "ms", "-1s", "1x", "1.2.3s", "9999999h"};
  for (size_t i = 0; i < COUNT_OF(refused); i++) assert_false(duration_parse(refused[i], &value));
}

#define assert_reads(call, expected)                                                                         \
  do {                                                                                                       \
    struct readable readable = call;                                                                         \
    assert_string_equal(readable.text, expected);                                                            \
  } while (0)

TEST(quantities_have_three_digits_and_a_unit) {
  assert_reads(format_duration(0), "0 ns");
  assert_reads(format_duration(999), "999 ns");
  assert_reads(format_duration(9996), "10.0 µs");
  assert_reads(format_duration(999600), "1.00 ms");
  assert_reads(format_duration(-1250000), "-1.25 ms");
  assert_reads(format_duration(7200 * SECOND), "7200 s");
  assert_reads(format_bytes(7 << 19), "3.50 MiB");
  assert_reads(format_bytes(INT64_MAX), "8.00 EiB");
  assert_reads(format_scaled(12.3e9, "B/s"), "12.3 GB/s");
  assert_reads(format_scaled(12, ""), "12");
  assert_reads(format_count(-123456), "-123,456");
  assert_reads(format_count(INT64_MIN), "-9,223,372,036,854,775,808");
  assert_reads(format_share(0.451), "45.1%");
}

TEST(arithmetic_saturates) {
  assert_int_equal(saturating_add(2, -3), -1);
  assert_int_equal(saturating_add(INT64_MAX, 1), INT64_MAX);
  assert_int_equal(saturating_add(INT64_MIN, -1), INT64_MIN);
  assert_int_equal(saturating_subtract(0, INT64_MIN), INT64_MAX);
  assert_int_equal(saturating_subtract(-2, INT64_MAX), INT64_MIN);
  assert_int_equal(saturating_signed(UINT64_MAX), INT64_MAX);
  assert_int_equal(saturating_round(-2.5), -3);
  assert_int_equal(saturating_round(0x1p52 + 1), (INT64_C(1) << 52) + 1);
  assert_int_equal(saturating_round(INFINITY), INT64_MAX);
  assert_int_equal(saturating_round(-1e300), INT64_MIN);
  assert_int_equal(saturating_round(NAN), 0);
}
