// Perfetto's protobuf traces.
#pragma once

#include "read/reader.h"

extern const struct reader perfetto_reader;
