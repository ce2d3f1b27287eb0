// What the readers of GPU profilers' databases share: opening, tracks, slices, arguments and notes.
#pragma once

#include "read/reader.h"
#include "wire/database.h"

// From a pair of ids to an index or a string. A zeroed one is empty.
struct pair_map {
  struct keys keys;
  u32_array values;
};

void pair_map_set(struct pair_map *map, int64_t a, int64_t b, uint32_t value);
uint32_t pair_map_get(const struct pair_map *map, int64_t a, int64_t b, uint32_t otherwise);
void pair_map_free(struct pair_map *map);

struct database_reading {
  struct database database;
  struct trace *trace;
  unsigned needs;
  struct pair_map hosts, devices, tracks;
  struct pair_map first_work;   // by a device's group
  struct pair_map device_names; // those that some process has taken
  struct keys working;          // the processes that used a device
  bool has_calls;               // that could launch work
  size_t first_argument;        // of the slice being added
  buffer scratch;
};

// Opens the input, has `fill` read it, and notes what was damaged or left unread.
bool database_read(struct input *input, const struct read_options *options, struct trace *trace,
                   bool (*fill)(struct database_reading *, struct error *), struct error *error);
// For a reader of records that are in no database, which leaves that member zeroed.
void reading_free_maps(struct database_reading *reading);
// `arguments` are further columns, which are taken only if the caller needs arguments.
struct rows reading_rows(struct database_reading *reading, const char *table, const char *columns,
                         const char *arguments);
// Made valid UTF-8.
string_id reading_text(struct database_reading *reading, struct span text);

struct process {
  int64_t key; // unique within the file
  int64_t pid;
  string_id name;
};

uint32_t reading_thread(struct database_reading *reading, struct process process, int64_t tid,
                        string_id name);
// Each process has a group of its own for a device, since it numbers its streams in its own way.
uint32_t reading_device(struct database_reading *reading, struct process process, int64_t number,
                        string_id name);
// `kind` is a word such as "stream".
uint32_t reading_stream(struct database_reading *reading, uint32_t device, const char *kind, int64_t number);

// Sets the slice's times. False, with a note, for a row that has none.
bool reading_times(struct database_reading *reading, const struct rows *rows, int64_t start, int64_t end,
                   struct slice *slice);
bool reading_times_in(struct database_reading *reading, const char *table, int64_t start, int64_t end,
                      struct slice *slice);
// Arguments go to the next slice that is added.
void reading_add_argument(struct database_reading *reading, struct argument argument);
void reading_add_columns(struct database_reading *reading, const struct rows *rows, int first);
uint32_t reading_add_slice(struct database_reading *reading, struct slice slice, const char *category);
// Calls are added before work. `launch` is a key from reading_launch_key; `bytes` may be UNKNOWN.
void reading_add_work(struct database_reading *reading, struct slice slice, const char *category,
                      uint64_t launch, int64_t bytes);
void reading_add_call(struct database_reading *reading, struct slice slice, const char *category,
                      uint64_t launch);
// An NVTX or ROCTx range or mark, whose name may show it to be a step or a PyTorch operator.
void reading_add_range(struct database_reading *reading, struct slice slice, const char *category);
// 0 where there is no id.
uint64_t reading_launch_key(int64_t process, int64_t id);

// What launchers put in a process's environment. Nothing else of an environment is kept: it can hold secrets.
enum { LAUNCHER_COUNT = 4 };

struct launchers {
  struct rank ranks[LAUNCHER_COUNT];
};

void launchers_take(struct launchers *launchers, struct span name, struct span value);
struct rank launchers_rank(const struct launchers *launchers);
