// Finding out what can be recorded on a device, without changing it.
#pragma once

#include "record/findings.h"

// Fails only when the device cannot be reached. `list` may hold findings even then.
bool doctor_examine(const char *address, const char *ssh_config, findings *list, struct error *error);
