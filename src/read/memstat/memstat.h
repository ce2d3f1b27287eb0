// rocSPARSE's memstat reports: every allocation and release, and the blocks left at exit.
#pragma once

#include "read/reader.h"

extern const struct reader memstat_reader;
