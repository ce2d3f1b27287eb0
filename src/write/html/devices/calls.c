// For the heaviest rows of the roofline: the kernels that ran them, and where the longest run of each is.
#include "base/numbers.h"
#include "base/sort.h"
#include "report/costs/pieces.h"
#include "wire/json_write.h"
#include "write/html/devices/devices.h"
#include "write/html/values.h"

enum { KERNEL_LIMIT = 1500, CALL_BYTES = 300 << 10 };

struct kernel {
  int64_t count, total;
  const struct slice *longest;
};

struct kernels {
  struct strings texts;
  struct keys keys; // of texts: the op and shape, and the type and the kernel's name
  ARRAY(struct kernel) list;
  int64_t bandwidth; // the greatest peak
};

static uint64_t own_text(struct kernels *kernels, const struct trace *trace, u32_array *known,
                         string_id text) {
  return strings_translate(&kernels->texts, &trace->strings, known, text);
}

static void add_trace(struct kernels *kernels, const struct trace *trace) {
  AUTO_FREE uint32_t *rows = NEW(uint32_t, piece_count(trace));
  AUTO_FREE call_sum_list sums = sum_calls(trace, rows);
  AUTO_FREE u32_array known = {0};
  for (size_t i = 0; i < piece_count(trace); i++) {
    const struct call_sum *sum = rows[i] == NONE ? NULL : &sums.items[rows[i]];
    if (!sum || !sum->has_cost) continue;
    struct piece piece = piece_at(trace, i);
    uint32_t place = keys_add(
        &kernels->keys,
        own_text(kernels, trace, &known, sum->op) << 32 | own_text(kernels, trace, &known, sum->shape),
        (uint64_t)sum->dtype << 32 | own_text(kernels, trace, &known, piece.slice->name));
    if (place == kernels->list.count) ARRAY_PUSH(kernels->list, (struct kernel){.longest = piece.slice});
    struct kernel *kernel = &kernels->list.items[place];
    kernel->count++;
    kernel->total = saturating_add(kernel->total, piece.duration);
    if (piece.slice->duration > kernel->longest->duration) kernel->longest = piece.slice;
    kernels->bandwidth = MAX(kernels->bandwidth, piece.group->peak_bandwidth);
  }
}

static void put_kernel(buffer *json, const struct kernels *kernels, uint32_t place) {
  const struct kernel *kernel = &kernels->list.items[place];
  struct key key = kernels->keys.list.items[place];
  json_put_open(json, NULL, '{');
  json_put_key(json, "op");
  page_put_text(json, strings_span(&kernels->texts, (string_id)(key.a >> 32)), PAGE_TEXT_LIMIT);
  json_put_key(json, "shape");
  page_put_text(json, strings_span(&kernels->texts, (string_id)key.a), PAGE_TEXT_LIMIT);
  json_put_text_member(json, "dtype", span_of(key.b >> 32 ? dtype_names[key.b >> 32] : ""));
  json_put_key(json, "name");
  page_put_slice_name(json, strings_span(&kernels->texts, (string_id)key.b), PAGE_TEXT_LIMIT);
  json_put_int_member(json, "count", kernel->count);
  json_put_int_member(json, "total", kernel->total);
  json_put_int_member(json, "start", kernel->longest->start);
  json_put_int_member(json, "duration", kernel->longest->duration);
  buffer_add_char(json, '}');
}

bool page_put_calls(buffer *json, const struct timeline *timeline) {
  struct kernels kernels = {0};
  ARRAY_EACH (trace, timeline->traces) add_trace(&kernels, trace);
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < kernels.list.count; i++)
    ARRAY_PUSH(order, (struct sort_item){-kernels.list.items[i].total, 0, i});
  sort_items(order.items, order.count);
  json_put_int_member(json, "bandwidth", kernels.bandwidth);
  json_put_open(json, "kernels", '[');
  for (size_t i = 0, start = json->count;
       i < MIN(order.count, KERNEL_LIMIT) && json->count - start < CALL_BYTES; i++)
    put_kernel(json, &kernels, order.items[i].row);
  buffer_add_char(json, ']');
  strings_free(&kernels.texts);
  keys_free(&kernels.keys);
  ARRAY_FREE(kernels.list);
  return order.count;
}
