// Ctrl-C, SIGTERM and SIGHUP while recording. The handler only sets flags, so a second one cuts no
// saving or undoing short.
#pragma once

#include <stdbool.h>

void interrupt_catch(void);
// Puts the earlier handling back.
void interrupt_release(void);
bool interrupt_arrived(void);
// Whether SIGINT came first, and nothing since.
bool interrupt_is_one_ctrl_c(void);
