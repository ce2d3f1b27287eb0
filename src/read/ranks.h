// What names and side files say about the ranks of a job.
#pragma once

#include "read/reader.h"

// From the last word such as rank3, rank-3 or rank_3.
bool rank_in_path(const char *path, int64_t *rank);
// Whether any of its work is communication, even if it was read without the table of work.
bool has_collectives(const struct trace *trace);
// For a finished trace whose file gave no rank. Only one with communication is taken for part of a job.
void find_rank(const struct input *input, struct trace *trace);
// The group of ranks that a collective's name includes, or nothing.
struct span peers_in_name(struct span name);
