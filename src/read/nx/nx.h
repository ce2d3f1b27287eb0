// Arm's neural accelerator: the statistics layer's capture, and what Scenario Runner writes.
#pragma once

#include "read/reader.h"

extern const struct reader nx_reader, nx_dump_reader, nx_runner_reader;
