// The events of one perf.data file: how their records are laid out, which ids they own, and their names.
#pragma once

#include "base/intern.h"
#include "base/keys.h"
#include "model/trace.h"
#include "read/perf/format.h"
#include "wire/cursor.h"

// Names come from several places in any order; a better source replaces a worse one.
enum name_source { NAME_NONE, NAME_TRACEPOINT_TABLE, NAME_SIMPLEPERF, NAME_UPDATE, NAME_DESCRIPTION };

struct perf_attr {
  uint32_t type;
  uint64_t config, period, sample_type, read_format, flags, branch_type, user_registers;
  uint32_t stack_size; // of its copies, even if those have since been unwound
  int32_t clock;
  size_t fixed_size; // of the fields that begin each sample, up to the period
  uint32_t event;    // in the trace; NONE for one that users do not see
  bool is_off_cpu;
  bool marks_waits; // its samples are taken as a thread stops running
};

struct attr_name {
  enum name_source source;
  string_id name;
  enum { NAMES_POSITION, NAMES_ID, NAMES_CONFIG } subject;
  uint64_t value;
};

struct perf_attrs {
  ARRAY(struct perf_attr) list;
  struct keys ids;
  u32_array owners; // by id
  ARRAY(struct attr_name) names;
  bool ask_for_build_ids;
};

// `bytes` may be shorter or longer than any version of the attr that is known here.
void perf_attrs_add(struct perf_attrs *attrs, struct span bytes, struct span ids, bool swapped);
void perf_attrs_add_id(struct perf_attrs *attrs, uint64_t id, uint64_t position);
void perf_attrs_free(struct perf_attrs *attrs);

// NULL when no event has the id.
static inline const struct perf_attr *perf_attrs_by_id(const struct perf_attrs *attrs, uint64_t id) {
  if (attrs->list.count == 1 || !id) return attrs->list.items;
  uint32_t known = keys_find(&attrs->ids, id, 0);
  return known == NONE ? NULL : &attrs->list.items[attrs->owners.items[known]];
}

// Whether it is set up as `sonde record` does for the stacks of waits. Only its name can tell for sure.
static inline bool perf_attr_may_be_waits(const struct perf_attrs *attrs, const struct perf_attr *attr) {
  return attr != attrs->list.items && attr->type == TYPE_SOFTWARE &&
         attr->config == SOFTWARE_CONTEXT_SWITCHES && attr->period == 1 &&
         (attrs->list.items->flags | ARRAY_LAST(attrs->list).flags) & ATTR_SWITCHES;
}

// Fills `names`, by position, with the best name given for each attr, or else one spelled as perf does.
void perf_attrs_names(const struct perf_attrs *attrs, struct strings *strings, string_id *names);
// events.c. Changes those names so that attrs share one only if they are one event.
void perf_attrs_identify_events(const struct perf_attrs *attrs, struct trace *trace, string_id *names);
