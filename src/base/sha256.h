// SHA-256, to compare with what a device's sha256sum prints.
#pragma once

#include "base/span.h"

enum { SHA256_DIGITS = 64 };

struct sha256 {
  char hex[SHA256_DIGITS + 1];
};

struct sha256 sha256_of(struct span bytes);
