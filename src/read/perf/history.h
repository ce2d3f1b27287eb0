// What every thread was called, and what every process had mapped, at any moment of a recording.
//
// Changes are collected in any order, then built, and from then on any number of threads may ask.
// A zeroed history is empty.
#pragma once

#include "base/intern.h"
#include "base/keys.h"

// The moments for which an answer holds.
struct validity {
  uint64_t from, until; // both included
};

#define ALWAYS_VALID ((struct validity){0, UINT64_MAX})

static inline bool validity_holds(struct validity validity, uint64_t moment) {
  return moment - validity.from <= validity.until - validity.from;
}

struct mapping {
  uint64_t start, last;
  uint64_t bias; // an address minus this is the frame's address in its module
  uint32_t module;
  // Set by perf_history_build
  uint32_t sequence;
  uint64_t born;
  struct subtree {
    uint64_t last, born; // the highest, and the earliest
    uint32_t sequence;   // the newest
  } subtree;
};

enum change_kind { CHANGE_MAPPING, CHANGE_KERNEL_MAPPING, CHANGE_NAME, CHANGE_FORK };

struct change {
  enum change_kind kind;
  uint64_t moment;
  uint32_t pid, tid;
  union {
    struct mapping mapping;
    string_id name;
    struct {
      uint32_t parent_pid, parent_tid;
      bool synthesized; // it tells of a thread that already existed
    };
  };
};

// One life of a pid. A child sees its parent's mappings as they were at the fork, without a copy.
struct address_space {
  uint32_t parent;
  uint64_t forked;
  ARRAY(struct mapping) mappings; // by start and age, as an implicit interval tree
  uint32_t depth;                 // from 1, among ancestors that mapped anything
};

// From `since` on, a pid has this address space, or a tid this name.
struct era {
  uint64_t since;
  uint32_t value;
};

struct eras {
  struct keys ids;
  ARRAY(ARRAY(struct era)) lists;
};

struct perf_history {
  ARRAY(struct change) changes;
  ARRAY(struct address_space) spaces;
  struct eras spaces_by_pid, names_by_tid, versions_by_space;
};

enum { KERNEL_SPACE = 0 };

void perf_history_build(struct perf_history *history);
// Each of these narrows `validity` to the moments that give the same answer.
// NONE for a pid that mapped nothing.
uint32_t perf_history_space(const struct perf_history *history, uint32_t pid, uint64_t moment,
                            struct validity *validity);
// 0 for a thread with no name.
string_id perf_history_name(const struct perf_history *history, uint32_t tid, uint64_t moment,
                            struct validity *validity);
// A number that changes whenever something is mapped into the space.
uint32_t perf_history_version(const struct perf_history *history, uint32_t space, uint64_t moment,
                              struct validity *validity);
// NULL when nothing was mapped there.
const struct mapping *perf_history_mapping(const struct perf_history *history, uint32_t space,
                                           uint64_t address, uint64_t moment, struct validity *validity);
void perf_history_free(struct perf_history *history);
