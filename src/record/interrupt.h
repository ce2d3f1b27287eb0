// Ctrl-C, SIGTERM and SIGHUP while recording. The handler only sets a flag, so a second one cuts nothing
// short.
#pragma once

#include <stdbool.h>

void interrupt_catch(void);
// Puts the earlier handling back.
void interrupt_release(void);
bool interrupt_arrived(void);
