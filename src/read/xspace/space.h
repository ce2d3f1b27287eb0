// All of an XSpace but its events. The survey fills it in, and workers then only read it.
#pragma once

#include "read/reader.h"
#include "read/xspace/hlo.h"
#include "read/xspace/stats.h"
#include "read/xspace/walk.h"

enum plane_type { PLANE_HOST, PLANE_TPU, PLANE_OTHER_DEVICE };

enum kind_trait {
  KIND_PROGRAM = 1,
  KIND_ALLOCATES = 2,
  KIND_RELEASES = 4,
};

// What the events with one metadata id have in common. Texts are in the space's strings.
struct event_kind {
  string_id name, long_name;
  string_id source; // of a Python frame
  uint8_t class;    // as far as the name tells
  uint8_t traits;
  uint32_t first_stat, stat_count; // in the plane's kind_stats
};

struct plane {
  struct span name; // interned, so workers may read it while the table of strings grows
  enum plane_type type;
  uint64_t start, end;             // of its fields, in the file
  uint64_t lines_start, lines_end; // equal when it has no lines
  bool lines_are_scattered;        // other fields lie among them
  struct gpu_description gpu;      // less its model
  struct group group;              // with texts in the space's strings
  struct stat_names stat_names;
  struct id_map kind_ids;
  ARRAY(struct event_kind) kinds;
  xstat_list kind_stats; // only those that are wanted
};

struct space {
  struct trace *trace;
  const struct read_options *options;
  struct blob blob;
  role_set wanted;
  struct strings strings;
  ARRAY(struct plane) planes;
  struct hlo_ops hlo;
  bool has_devices;
  bool damaged;
  int64_t epoch; // the wall time that is the trace's 0, or 0 when there is none
  bool epoch_is_stated;
};

// A line's timestamp counts from 1970 or from the start of the capture. No capture lasts a year.
static inline bool is_wall_time(int64_t timestamp) { return timestamp > (int64_t)365 * 86400 * 1000000000; }

// survey.c
bool xspace_survey(struct space *space, struct error *error);
void xspace_note_damage(struct space *space, int64_t count);
void xspace_free(struct space *space);
// tables.c
void xspace_load_tables(struct space *space, struct plane *plane, struct window *window);
// blocks.c
bool xspace_read_events(struct space *space, struct error *error);
