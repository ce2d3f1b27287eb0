// What PyPTO's program.json says of each call, and mix_event_info.json of each leaf's signals.
#pragma once

#include "base/keys.h"
#include "read/pypto/tasks.h"

struct pypto_operand {
  int64_t magic, datatype, raw_magic; // datatype is -1 when the raw tensor is missing
  string_id shape;                    // such as "[32, 512]"
};

enum merge_kind { MERGE_L1_REUSE, MERGE_CUBE, MERGE_VECTOR, MERGE_KIND_COUNT };

struct merge_hint {
  string_id order; // 0 when there is no such hint
  int64_t subgraphs;
};

// An operation of a root function.
struct pypto_call {
  uint64_t callee;
  string_id label, file; // 0 when absent
  int64_t line;
  uint32_t first_operand, input_count, output_count; // inputs first, without repeats
  struct merge_hint hints[MERGE_KIND_COUNT];         // its own, or else its leaf's
};

struct pypto_function {
  uint64_t hash;
  string_id name;
  struct merge_hint hints[MERGE_KIND_COUNT]; // of its first operation that has any
};

struct pypto_program {
  struct strings strings;
  ARRAY(struct pypto_function) functions; // in the file's order
  ARRAY(struct pypto_call) calls;
  ARRAY(struct pypto_operand) operands;
  struct keys hashes, call_keys; // (hash, 0) for function_by_hash; (function, opmagic) for `calls`
  u32_array function_by_hash;
  ARRAY(struct key) edges; // from task to task: an old static program holds its own graph
};

// Errors give the cause alone. The result must be freed whatever is returned. A zeroed program is empty.
bool pypto_program_read(struct stream *stream, struct pypto_program *program, struct error *error);
// The position of the first function with this hash, or NONE.
uint32_t pypto_function_of(const struct pypto_program *program, uint64_t hash);
// NULL when there is none, as for the function NONE.
const struct pypto_call *pypto_call_of(const struct pypto_program *program, uint32_t function,
                                       int64_t opmagic);
void pypto_program_free(struct pypto_program *program);

struct pypto_signals {
  struct keys leaves, messages; // (hash, 0); (hash, 2 * index + is_set)
  i64_array ids;                // by message
};

bool pypto_signals_read(struct stream *stream, struct pypto_signals *signals, struct error *error);
// The event's id, or UNKNOWN.
int64_t pypto_signal_id(const struct pypto_signals *signals, uint64_t leaf_hash,
                        const struct pypto_sync *sync);
void pypto_signals_free(struct pypto_signals *signals);
