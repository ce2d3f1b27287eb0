// Stats: the named values on events, on their metadata and on planes.
#pragma once

#include "abi/xspace.h"
#include "base/intern.h"
#include "base/keys.h"
#include "wire/proto_read.h"

// The stats that mean something to the reader. A file gives them by name, under ids of its own choosing.
enum stat_role {
  ROLE_NONE,
  // These decide classes and times, so they are always read
  ROLE_ASYNC,
  ROLE_ROOT,
  ROLE_STEP_NUMBER,
  ROLE_CORRELATION,
  ROLE_PRODUCER_TYPE,
  ROLE_HLO_OP,
  ROLE_HLO_CATEGORY,
  ROLE_COPY_DETAILS,
  ROLE_ALLOCATION_DETAILS,
  ROLE_EAGER,
  ROLE_RUNTIME_SOURCE,
  ROLE_CONSUMER_TYPE,
  ROLE_SHORTEST,
  ROLE_SELF,
  // For flows, steps and work
  ROLE_PRODUCER,
  ROLE_CONSUMER,
  ROLE_FLOW,
  ROLE_ITERATION,
  ROLE_PROGRAM,
  ROLE_MODULE,
  ROLE_SCOPE,
  ROLE_FRAMEWORK_OP,
  ROLE_FLOPS,
  ROLE_BYTES,
  ROLE_SOURCE,
  ROLE_SHAPE,
  // For allocations
  ROLE_ALLOCATOR,
  ROLE_DEVICE_INDEX,
  ROLE_POOL_TOTAL,
  ROLE_BLOCK_BYTES,
  ROLE_REQUESTED_BYTES,
  ROLE_ADDRESS,
  ROLE_COUNT,
};

typedef uint64_t role_set;
#define ROLE(name) ((role_set)1 << ROLE_##name)
#define EVERY_ROLE (~(role_set)0)

enum stat_type { STAT_EMPTY, STAT_SIGNED, STAT_UNSIGNED, STAT_REAL, STAT_TEXT, STAT_BYTES };

struct xstat {
  uint64_t id;
  string_id key; // in the space's strings; 0 when the plane does not name it
  enum stat_role role;
  enum stat_type type;
  string_id shared; // the text's id in the space's strings, if it is known to be there
  uint64_t bits;
  struct span text;
};

typedef ARRAY(struct xstat) xstat_list;

// Rows by id. Ids are usually small and close together, but can be any 64 bits.
struct id_map {
  struct keys keys;
  u32_array dense;
};

// Call once all ids are in `keys`.
void id_map_seal(struct id_map *map);
void id_map_free(struct id_map *map);

uint32_t id_map_search(const struct id_map *map, uint64_t id);

static inline uint32_t id_map_find(const struct id_map *map, uint64_t id) {
  return id < map->dense.count ? map->dense.items[id] : id_map_search(map, id);
}

struct stat_name {
  string_id name;
  enum stat_role role;
};

// A plane's stat metadata: the names of stats, and the texts that values refer to.
struct stat_names {
  const struct strings *strings;
  struct id_map ids;
  ARRAY(struct stat_name) rows;
};

enum stat_role xstat_role_named(struct span name);
// False if it is malformed. Texts point into `bytes` or the space's strings.
bool xstat_decode(const struct stat_names *names, struct span bytes, struct xstat *stat);
// Producers vary a stat's type from event to event, so any number or numeral will do. Otherwise `fallback`.
int64_t xstat_integer(const struct xstat *stat, int64_t fallback);
bool xstat_real(const struct xstat *stat, double *value);

// A quick test from the first bytes. False only when the stat certainly has none of the roles.
static inline bool xstat_may_have_role(const struct stat_names *names, struct span bytes, role_set roles) {
  struct cursor cursor = proto_message(bytes);
  if (!bytes.size || *cursor.at++ != XSTAT_METADATA_ID << 3) return true;
  uint32_t row = id_map_find(&names->ids, proto_varint(&cursor));
  return roles >> (row == NONE ? ROLE_NONE : names->rows.items[row].role) & 1;
}
