// rocpd, the SQLite database that rocprofv3 writes.
#pragma once

#include "read/reader.h"

extern const struct reader rocpd_reader;
