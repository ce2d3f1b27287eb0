// This process's children. Those that it started have owners, which wait for them. It also adopts the orphans
// of the user's command, so that they can still be found.
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

// As fork, with every signal blocked in the child.
pid_t children_fork(void);
// For the owner, once it has waited.
void children_forget(pid_t pid);
// Appends the pids of those that it started, with a space after each. Other threads can start no more until
// the release, since one that the list lacks would pass for the command's orphan.
void children_hold(buffer *list);
void children_release(void);

void children_adopt_orphans(void);
// Collects the adopted ones that have ended, as init would.
void children_collect_orphans(void);
