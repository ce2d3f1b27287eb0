// PyPTO's task graph: every variant of dyn_topo.txt, and topo.json.
#pragma once

#include "read/pypto/tasks.h"

// What a row says of its task, apart from its place in the graph. Every stitch repeats these, so equal ones
// are kept once. They are compared as bytes, and so have no padding. Figures that the file does not give are
// UNKNOWN.
struct pypto_traits {
  uint64_t root_hash, leaf_hash;
  uint32_t has_root_hash, has_leaf_hash;
  int64_t root_index, opmagic, core_type, subgraph, wrap; // subgraph is psgId
  int64_t original_id, original_stitch;                   // oriTaskId and oriSeqNo of topo.json
  string_id function, label;                              // funcName and semanticLabel of topo.json
};

extern const struct pypto_traits pypto_no_traits;

struct pypto_node {
  uint64_t key; // task_key
  uint32_t traits;
  uint32_t first_successor, successor_count;
};

struct pypto_topology {
  struct strings strings;
  ARRAY(struct pypto_node) nodes; // in the file's order, repeated keys and all
  ARRAY(struct pypto_traits) traits;
  ARRAY(uint64_t) successors; // keys
  bool is_static;             // topo.json
  unsigned operation_bits;    // of a task id: 16 or 20, or 0 when the file does not tell
};

// Tells the forms apart by content. Errors give the cause alone. The result must be freed whatever is
// returned.
bool pypto_topology_read(struct stream *stream, struct pypto_topology *topology, note_list *notes,
                         struct error *error);
void pypto_topology_free(struct pypto_topology *topology);
