// Showing an address in the user's browser.
#pragma once

#include "base/error.h"

// Whether $BROWSER is set, or there is a display and xdg-open.
bool browser_is_at_hand(void);
// Other users can read a program's arguments, so the browser is given a private file that leads to the
// address. It does not wait for the browser, which outlives this program.
bool browser_open(const char *address, struct error *error);
