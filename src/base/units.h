// Quantities as people write and read them, and the system's clocks.
#pragma once

#include <time.h>

#include "base/span.h"

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

// A decimal number (sign, fraction and exponent allowed) times 10^scale, exactly, rounded half away from
// zero. False when it is no number or does not fit.
bool decimal_parse(struct span text, int scale, int64_t *value);
// A time with its unit, such as "1.5ms". Only zero may go without one.
bool duration_parse(const char *text, int64_t *nanoseconds);

// Returned by value, so that it can be an argument: printf("%s", format_bytes(size).text).
struct readable {
  char text[40];
};

struct readable format_duration(int64_t nanoseconds);          // 1.25 ms
struct readable format_bytes(int64_t bytes);                   // 3.50 MiB
struct readable format_count(int64_t count);                   // 1,234,567
struct readable format_share(double share);                    // 45.1%
struct readable format_scaled(double value, const char *unit); // 12.3 GB/s

static inline const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

static inline int64_t nanoseconds_of(struct timespec time) { return time.tv_sec * SECOND + time.tv_nsec; }

int64_t time_now(clockid_t clock);
void time_sleep(int64_t nanoseconds);
