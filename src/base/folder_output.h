// A folder that appears whole or not at all.
//
// It is open (filled under a temporary name beside the target), then either committed (put in the target's
// place) or abandoned. Whatever folder was there is removed, so the caller must first check that it may go.
#pragma once

#include "base/error.h"

struct folder_output {
  const char *name; // as the user gave it
  char *target, *temporary;
};

bool folder_output_open(struct folder_output *output, const char *path, struct error *error);
// Both close the output, whatever happens.
bool folder_output_commit(struct folder_output *output, struct error *error);
void folder_output_abandon(struct folder_output *output);
