#include "read/names/costs/kinds.h"

#include "read/names/collectives.h"
#include "read/names/costs/operators.h"
#include "read/names/vendors.h"

// The first row with a word that the name contains, in any case. An implicit GEMM is a convolution.
static const struct {
  enum work_kind kind;
  const char *words[12];
} keywords[] = {
    {KIND_ATTENTION, {"attention", "attn", "fmha", "flash_fwd", "flash_bwd", "::mha_", "sdpa"}},
    {KIND_NORMALIZATION,
     {"layer_norm", "layernorm", "rms_norm", "rmsnorm", "batch_norm", "batchnorm", "group_norm", "groupnorm",
      "softmax", "bn_fw", "bn_bw"}},
    {KIND_CONVOLUTION,
     {"convol", "conv1d", "conv2d", "conv3d", "conv_", "-conv", "fprop", "dgrad", "wgrad", "igemm",
      "winograd"}},
    {KIND_MATMUL, {"gemm", "gemv", "matmul", "cijk_", "nvjet", "dot_general", "triton_tem_", "triton_mm"}},
    {KIND_REDUCTION, {"reduce", "reduction", "triton_red_", "triton_per_", "pool"}},
    {KIND_COPY, {"copy", "memset", "transpose", "concat", "data formatting"}},
    {KIND_ELEMENTWISE,
     {"elementwise", "triton_poi_", "_foreach_", "_fused_adam", "act_and_mul", "loop fusion", "loop_"}},
};

static enum work_kind kind_by_keyword(const char *name) {
  for (size_t i = 0; i < COUNT_OF(keywords); i++)
    for (const char *const *word = keywords[i].words; *word; word++)
      if (strcasestr(name, *word)) return keywords[i].kind;
  return KIND_UNKNOWN;
}

// A kernel's template arguments and parameters name many things that it does not do, so they come last.
static enum work_kind kind_of_name(struct span name) {
  const struct operator_model *model = operator_model_named(name);
  if (model && model->kind) return model->kind;
  AUTO_BUFFER plain = {0};
  qualified_name(&plain, name);
  enum work_kind kind = kind_by_keyword(buffer_text(&plain));
  return kind ? kind : kind_by_keyword(name.data);
}

static enum work_kind cached_kind(struct kind_cache *cache, string_id name) {
  ARRAY_EXTEND(cache->kinds, (size_t)name + 1, 0);
  uint8_t *known = &cache->kinds.items[name];
  if (!*known) *known = (uint8_t)(kind_of_name(trace_span(cache->trace, name)) + 1);
  return *known - 1U;
}

enum work_kind kind_of_work(struct kind_cache *cache, const struct facts *facts) {
  const struct slice *slice = &cache->trace->slices.items[facts->slice];
  if (slice->class == CLASS_COMMUNICATION) return KIND_COMMUNICATION;
  if (slice->class == CLASS_MEMORY && facts->flops == UNKNOWN) return KIND_COPY;
  const string_id names[] = {facts->category, facts->op, slice->name};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (names[i] && cached_kind(cache, names[i])) return cached_kind(cache, names[i]);
  return KIND_OTHER;
}

void kind_cache_free(struct kind_cache *cache) { ARRAY_FREE(cache->kinds); }

bool kernel_uses_tf32(struct span kernel) {
  return NAME_ANY(span_contains, kernel, "tf32", "tensorop", "xf32");
}

bool copy_leaves_device(struct span copy) {
  return NAME_ANY(span_contains, copy, "HtoD", "DtoH", "PtoP", "H2D", "D2H", "Host", "_host");
}
