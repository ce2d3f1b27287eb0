// For a command whose normal end is Ctrl-C, or another signal that ends programs.
#pragma once

#include <stdbool.h>

// From now on the first such signal only ends the wait. A second ends the program as usual.
void interruption_expect(void);
void interruption_wait(void);
// For the thread that takes the signals. False when none was expected.
bool interruption_deliver(void);
