// Temporary files and folders, remembered so that they go away however the program ends.
#pragma once

#include <sys/types.h>

#include "base/error.h"

// A new private folder under $TMPDIR. The caller frees the path.
bool scratch_folder(char **path, struct error *error);
// An open file with no name under $TMPDIR.
bool scratch_descriptor(int *descriptor, struct error *error);
// For failures to write either of the above: says where they live and how to move them.
void scratch_explain_failure(struct error *error);

// An unused hidden name in the folder of `target`, which the caller frees.
char *scratch_path_beside(const char *target);
void scratch_remember(const char *path);
// Remembers a file and opens it to write and read, in one step. Gives the descriptor, or -1 and errno.
int scratch_create(const char *path, mode_t mode);
void scratch_forget(const char *path);
// For a forked child, whose parent still needs them.
void scratch_forget_all(void);
void scratch_remove(const char *path);
void scratch_remove_all(void);
// For a program about to die: removes all, and blocks any other thread that would make more.
void scratch_end(void);
