// sonde report, as other commands run it on a capture. Each returns its exit status.
#pragma once

#include <stdbool.h>

int report_print_summary(const char *path);
// The same, knowing the command that was recorded, which may be NULL.
int report_print_summary_of(const char *path, char *const *recorded);
int report_print_warnings(const char *path);
// With --fail-on-leak.
int report_check_leaks(const char *path, bool with_summary);
