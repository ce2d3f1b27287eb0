// What Linux has gained since glibc 2.28, against which the wheel and the tarball are built.
#pragma once

#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>

// These numbers are the same on x86-64 and arm64.
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

// Safe between fork and exec.
void descriptors_close_from(int first, bool only_at_exec);
// Such as "TERM". NULL for a number that has no name.
const char *signal_name(int number);
