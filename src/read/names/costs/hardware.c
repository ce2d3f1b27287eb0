#include "read/names/costs/hardware.h"

#include <strings.h>

#include "base/numbers.h"

enum { FP64, FP32, TF32, FP16, BF16, FP8, INT8, PRECISIONS };

// Dense figures: vendors' headlines are often doubled for sparsity. The first row that fits is taken.
// clang-format off
static const struct hardware {
  const char *name;
  const char *words[2];         // which its model must have
  double teraflops[PRECISIONS]; // 0 for what it lacks
  double gigabytes;             // per second
  int least_memory;             // GiB
  int capability, units;        // as AMD's profilers give them, where they give no name
} table[] = {
  {"V100 PCIe",       {"V100", "PCIE"}, {7, 14, 0, 112}, 900},
  {"V100",            {"V100"},         {7.8, 15.7, 0, 125}, 900},
  {"T4",              {"T4"},           {0.25, 8.1, 0, 65, 0, 0, 130}, 300},
  {"A100 80 GB PCIe", {"A100", "PCIe"}, {19.5, 19.5, 156, 312, 312, 0, 624}, 1935, 60},
  {"A100 80 GB",      {"A100"},         {19.5, 19.5, 156, 312, 312, 0, 624}, 2039, 60},
  {"A100 40 GB",      {"A100"},         {19.5, 19.5, 156, 312, 312, 0, 624}, 1555},
  {"A10",             {"A10"},          {0, 31.2, 62.5, 125, 125, 0, 250}, 600},
  {"L4",              {"L4"},           {0, 30.3, 60, 121, 121, 242, 242}, 300},
  {"L40S",            {"L40S"},         {0, 91.6, 183, 362, 362, 733, 733}, 864},
  {"H100 PCIe",       {"H100", "PCIe"}, {51, 51.2, 378, 756, 756, 1513, 1513}, 2000},
  {"H100 SXM",        {"H100"},         {67, 67, 494.7, 989.4, 989.4, 1979, 1979}, 3350},
  {"H200",            {"H200"},         {67, 67, 494.5, 989, 989, 1979, 1979}, 4800},
  {"B200",            {"B200"},         {37, 80, 1125, 2250, 2250, 4500, 4500}, 8000},
  {"RTX 3090",        {"RTX", "3090"},  {0, 35.6, 35.6, 71, 71, 0, 284}, 936},
  {"RTX 4090",        {"RTX", "4090"},  {0, 82.6, 82.6, 165.2, 165.2, 330, 660.6}, 1008},
  {"MI210",           {"MI210"},        {45.3, 45.3, 0, 181, 181, 0, 181}, 1600, 0, 90, 104},
  {"MI250X, one die", {"MI250X"},       {47.9, 47.9, 0, 191.5, 191.5, 0, 191.5}, 1640, 0, 90, 110},
  {"MI325X",          {"MI325X"},       {163.4, 163.4, 653.7, 1300, 1300, 2610, 2600}, 6000, 220, 94, 304},
  {"MI300X",          {"MI300X"},       {163.4, 163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9}, 5300, 0, 94, 304},
  {"MI355X",          {"MI355X"},       {78.6, 157.3, 0, 2500, 2500, 5000, 5000}, 8000, 0, 95, 256},
};
// clang-format on

// Whole words, since an A10 is no A100.
static bool has_word(struct span text, const char *word) {
  for (size_t start = 0, end = 0; end <= text.size; end++) {
    if (end < text.size && !strchr(" -/_", text.data[end])) continue;
    if (end - start == strlen(word) && strncasecmp(text.data + start, word, end - start) == 0) return true;
    start = end + 1;
  }
  return false;
}

// These have a name in common with a row, and other figures.
static bool is_variant(struct span model) {
  return has_word(model, "NVL") || has_word(model, "MIG") || has_word(model, "Laptop") ||
         has_word(model, "Ti") || has_word(model, "D") || has_word(model, "MI350X");
}

static bool fits(const struct hardware *row, const struct gpu_description *gpu) {
  int64_t memory = gpu->memory ? gpu->memory >> 30 : has_word(gpu->model, "80GB") ? 80 : 0;
  if (has_word(gpu->model, row->words[0]))
    return (!row->words[1] || has_word(gpu->model, row->words[1])) &&
           (row->units || memory >= row->least_memory);
  bool is_unnamed = !span_contains(gpu->model, "NVIDIA") && !span_contains(gpu->model, "Instinct");
  return is_unnamed && row->units && gpu->major == row->capability / 10 &&
         gpu->minor == row->capability % 10 && gpu->units == row->units && memory >= row->least_memory;
}

const char *hardware_identify(const struct gpu_description *gpu) {
  for (size_t i = 0; i < COUNT_OF(table) && !is_variant(gpu->model); i++)
    if (fits(&table[i], gpu)) return table[i].name;
  return NULL;
}

static void look_up(struct trace *trace, struct group *group) {
  const char *name = group->hardware
                         ? trace_text(trace, group->hardware)
                         : hardware_identify(&(struct gpu_description){trace_span(trace, group->model)});
  for (size_t i = 0; name && i < COUNT_OF(table); i++)
    if (strcmp(table[i].name, name) == 0) group->hardware_row = (uint8_t)(i + 1);
  if (!group->hardware_row) return;
  group->hardware = strings_add_text(&trace->strings, table[group->hardware_row - 1].name);
  group->peak_bandwidth = saturating_round(table[group->hardware_row - 1].gigabytes * 1e9);
}

void hardware_set_peaks(struct trace *trace, struct stated_peaks stated) {
  ARRAY_EACH (group, trace->groups) {
    if (group->side == SIDE_DEVICE) look_up(trace, group);
    if ((group->side == SIDE_DEVICE) != (trace->work.count > 0)) continue;
    if (stated.bandwidth) group->peak_bandwidth = stated.bandwidth;
    if (!stated.flops) continue;
    group->peak_flops = stated.flops;
    group->hardware_row = 0;
  }
}

// Only products of matrices run on the units for narrow types.
static size_t precision_of(const struct facts *facts) {
  bool multiplies =
      facts->kind == KIND_MATMUL || facts->kind == KIND_CONVOLUTION || facts->kind == KIND_ATTENTION;
  switch (multiplies ? facts->dtype : DTYPE_FLOAT32) {
  case DTYPE_FLOAT64:
  case DTYPE_COMPLEX128: return FP64;
  case DTYPE_TF32: return TF32;
  case DTYPE_FLOAT16: return FP16;
  case DTYPE_BFLOAT16: return BF16;
  case DTYPE_FLOAT8: return FP8;
  case DTYPE_INT8: return INT8;
  default: return FP32;
  }
}

int64_t hardware_peak_flops(const struct group *group, const struct facts *facts) {
  if (!group->hardware_row) return group->peak_flops;
  return saturating_round(table[group->hardware_row - 1].teraflops[precision_of(facts)] * 1e12);
}

static double time_for(int64_t amount, int64_t peak) {
  return amount == UNKNOWN || peak <= 0 ? -1 : (double)amount * 1e9 / (double)peak;
}

struct ideal_time hardware_ideal_time(const struct group *group, const struct facts *facts) {
  return (struct ideal_time){time_for(facts->flops, hardware_peak_flops(group, facts)),
                             time_for(facts->bytes, group->peak_bandwidth)};
}
