// Recording an unmodified program. It all lies idle unless `sonde record` has set the environment.
#pragma once

#include <stdbool.h>

// preload.c
bool preload_is_active(void);
// Records this plugin from now, or from when the window opens.
void preload_add_plugin(const void *api, const void *address_in_plugin);

// deferral.c: a signal from outside that would end the program waits until the capture is saved.
void deferral_begin(void);
bool deferral_is_waiting(void);
// Puts the program's handling back, and with `deliver` hands over the signal that waited.
void deferral_end(bool deliver);
