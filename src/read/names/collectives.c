#include "read/names/collectives.h"

#include <fnmatch.h>

#include "symbols/demangle.h"

// Words such as reduce, gather and dispatch are as common in compute, so none stands alone here.
static const struct library {
  const char *globs[16];
  const char *except; // its kernels that stay on one device
} libraries[] = {
    // NCCL, and its kin from AMD, Huawei, Microsoft, Moore Threads and MetaX
    {{"nccl*", "rccl*", "hccl*", "hcom*", "mscclKernel_*", "mcclKernel_*", "MCCLKernel_*"}},
    // MSCCL++
    {{"mscclpp::executionKernel", "mscclpp::collective::allreduce*", "mscclpp::collective::allgather*"}},
    // DeepEP
    {{"deep_ep::*internode::*", "deep_ep::*internode_ll::*", "deep_ep::*intranode::*",
      "dpsk::ep::internode::*", "dpsk::ep::internode_ll::*", "dpsk::ep::intranode::*"},
     "get_dispatch_layout"},
    {{"deep_ep::elastic::*"}, "*_epilogue_impl"},
    // vLLM and SGLang, and the copies of their kernels in other projects
    {{"cross_device_reduce_*", "allreduce_prototype*", "allreduce_rmsnorm_prototype*",
      "sglang::allreduce_LL_*"}},
    // aiter
    {{"aiter::allgather_*", "aiter::reduce_scatter_*", "aiter::allReduceQuantFp8", "aiter::ar_*gfx1250*",
      "aiter::ag_*gfx1250*", "aiter::rs_*gfx1250*"}},
    // TensorRT-LLM and FlashInfer
    {{"*allreduce_fusion_kernel_*", "oneShotAllReduceKernel", "twoShotAllReduceKernel",
      "*_all_reduce_norm_kernel", "oneshotAllreduceFusionKernel", "twoshotAllreduceKernel",
      "moeAllToAllKernel", "ulysses_a2a_kernel", "mixed_comm::*", "pcie_ipc::*", "moeA2ADispatchKernel",
      "moeA2ACombineKernel", "helixAllToAllKernel"}},
    // PyTorch's symmetric memory
    {{"multimem_all_reduce_kernel", "multimem_all_gather_kernel", "*one_shot_all_reduce_kernel",
      "two_shot_all_reduce_kernel*"}},
    // Transformer Engine
    {{"userbuffers_fp16_sum_*", "kuserbuffers_push*", "kuserbuffers_pull*"}},
    // NVSHMEM and rocSHMEM
    {{"nvshmemi_proxy_*", "nvshmemi_signal_op_kernel", "nvshmemi_*_on_stream_kernel*",
      "alltoall_on_stream_kernel*", "barrier_on_stream_kernel*", "broadcast_on_stream_kernel*",
      "fcollect_on_stream_kernel*", "rdxn_on_stream_kernel*", "reducescatter_on_stream_kernel*",
      "sync_on_stream_kernel*", "rocshmem_*_kernel"}},
    // MoRI
    {{"EpDispatch*", "EpCombine*", "mori::collective::*"}, "*LocalReduceKernel"},
    // oneCCL
    {{"Allreduce_small_kernel*", "Allgatherv_small_kernel*", "Reduce_scatter_small_kernel*",
      "AllreduceMediumKernel*", "AllgatherMediumKernel*", "AllgathervMediumKernel*",
      "ReduceScatterMediumKernel*", "AllreduceLarge*Kernel*", "AllgatherLarge*Kernel*",
      "AllgathervLarge*Kernel*", "ReduceScatterLarge*Kernel*"}},
};

// ROCm names a kernel after its descriptor's symbol.
static struct span without_suffix(struct span kernel) {
  static const char *const suffixes[] = {" [clone .kd]", " (.kd)", ".kd"};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    if (span_ends_with(kernel, suffixes[i])) kernel.size -= strlen(suffixes[i]);
  return kernel;
}

void qualified_name(buffer *out, struct span kernel) {
  AUTO_BUFFER spelled = {0};
  demangle(&spelled, without_suffix(span_trim(kernel)));
  size_t start = out->count, depth = 0;
  for (struct span rest = {buffer_text(&spelled), spelled.count}; rest.size;) {
    size_t plain = strcspn(rest.data, depth ? "(<>" : "(<> ");
    if (!depth) buffer_add(out, (struct span){rest.data, plain});
    if (!(rest = span_after(rest, plain)).size) break;
    char c = *rest.data;
    if (c == '(' && span_take_prefix(&rest, "(anonymous namespace)::")) continue;
    if (c == '<' && span_take_prefix(&rest, "<unnamed>::")) continue;
    rest = span_after(rest, 1);
    if (c == '<' || (c == '>' && depth))
      depth = c == '<' ? depth + 1 : depth - 1;
    else if (!depth && c == '(')
      break;
    else if (!depth && c == ' ' && span_is(span_after(buffer_span(out), start), "void"))
      out->count = start;
    else if (!depth)
      buffer_add_char(out, c);
  }
}

enum { NAMESPACE_LIMIT = 16 };

// A qualified name, and then what follows each of its namespaces.
struct suffixes {
  const char *items[NAMESPACE_LIMIT];
  size_t count;
};

static struct suffixes suffixes_of(const char *name) {
  struct suffixes suffixes = {{name}, 1};
  while (suffixes.count < NAMESPACE_LIMIT && (name = strstr(name, "::"))) {
    name += strlen("::");
    suffixes.items[suffixes.count++] = name;
  }
  return suffixes;
}

static inline bool is_wildcard(char c) { return c == '*' || c == '?' || c == '[' || c == '\\'; }

// Every name of a trace meets every glob, so fnmatch is kept for those that have its first plain characters.
static inline bool any_matches(const char *glob, const struct suffixes *suffixes) {
  if (*glob == '*') {
    const char *name = *suffixes->items;
    return memmem(name, strlen(name), glob + 1, strcspn(glob + 1, "*?[\\")) && fnmatch(glob, name, 0) == 0;
  }
  for (size_t i = 0; i < suffixes->count; i++) {
    const char *name = suffixes->items[i];
    size_t same = 0;
    while (glob[same] && glob[same] == name[same] && !is_wildcard(glob[same])) same++;
    if ((!glob[same] || is_wildcard(glob[same])) && fnmatch(glob, name, 0) == 0) return true;
  }
  return false;
}

bool qualified_name_matches(const char *glob, const char *name) {
  struct suffixes suffixes = suffixes_of(name);
  return any_matches(glob, &suffixes);
}

static bool is_of_library(const struct library *library, const struct suffixes *name) {
  for (size_t i = 0; i < COUNT_OF(library->globs) && library->globs[i]; i++)
    if (any_matches(library->globs[i], name)) return !library->except || !any_matches(library->except, name);
  return false;
}

bool kernel_is_collective(struct span kernel) {
  AUTO_BUFFER name = {0};
  qualified_name(&name, kernel);
  struct suffixes suffixes = suffixes_of(buffer_text(&name));
  for (size_t i = 0; i < COUNT_OF(libraries); i++)
    if (is_of_library(&libraries[i], &suffixes)) return true;
  return false;
}

static bool mentions(const struct trace *trace, string_id text, const char *const *words) {
  for (; *words; words++)
    if (strcasestr(trace_text(trace, text), *words)) return true;
  return false;
}

// Libraries make some collectives of sends and receives, so only what a kernel was launched for tells them
// apart.
bool work_is_collective(const struct trace *trace, const struct facts *facts) {
  static const char *const transfers[] = {"send", "recv", "receive", "permute", NULL};
  static const char *const exchanges[] = {"all_to_all", "all-to-all", "alltoall", "reduce",
                                          "gather",     "scatter",    NULL};
  const struct slice *slice = &trace->slices.items[facts->slice];
  if (slice->class != CLASS_COMMUNICATION) return false;
  if (mentions(trace, facts->collective, transfers) || mentions(trace, facts->category, transfers))
    return false;
  return !mentions(trace, slice->name, transfers) || mentions(trace, facts->collective, exchanges) ||
         mentions(trace, facts->op, exchanges) || mentions(trace, facts->scope, exchanges);
}

const struct collective_kind *collective_kind_of(struct span name) {
  static const struct collective_kind kinds[] = {{"reducescatter", "reduce_scatter", SIZE_OF_INPUT, 1},
                                                 {"allreduce", "all_reduce", SIZE_OF_INPUT, 2},
                                                 {"allgather", "all_gather", SIZE_OF_OUTPUT, 1},
                                                 {"alltoall", "all_to_all", SIZE_OF_INPUT, 1},
                                                 {"broadcast", "broadcast", SIZE_OF_INPUT},
                                                 {"crossdevicereduce", "all_reduce", SIZE_OF_INPUT, 2},
                                                 {"reduce", "reduce", SIZE_OF_INPUT},
                                                 {"send", "send_recv", SIZE_OF_LARGER},
                                                 {"recv", "send_recv", SIZE_OF_LARGER},
                                                 {"barrier", "barrier", SIZE_OF_NOTHING}};
  char letters[256];
  size_t count = 0;
  for (size_t i = 0; i < name.size && count < sizeof letters; i++)
    if (name.data[i] != '_' && name.data[i] != '-') letters[count++] = (char)(name.data[i] | 0x20);
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (span_contains((struct span){letters, count}, kinds[i].word)) return &kinds[i];
  return NULL;
}
