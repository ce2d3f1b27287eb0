// perf.data, as Linux perf and Android's simpleperf write it.
#pragma once

#include "read/reader.h"

extern const struct reader perf_reader;
