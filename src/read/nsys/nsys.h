// The SQLite export of Nsight Systems.
#pragma once

#include "read/reader.h"

extern const struct reader nsys_reader;
