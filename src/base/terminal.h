// The last check on text that may go to a terminal. Files and pipes get the exact bytes.
#pragma once

#include "base/span.h"

// On a terminal, spells out every control character but tabs and line ends. The text must end between
// characters. Sets errno.
bool terminal_safe_write(int descriptor, struct span text);
