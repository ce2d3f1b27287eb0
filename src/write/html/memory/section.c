// Each pool's bytes over time, with its peak, who held them, and its leaks.
#include "write/html/section.h"
#include "base/sort.h"
#include "wire/json_write.h"
#include "write/html/memory/holdings.h"
#include "write/html/values.h"

// The totals are shared among the pools.
enum { POOL_LIMIT = 24, PARTS_EACH = 1200, PARTS_IN_ALL = 3600, ROWS_EACH = 100, ROWS_IN_ALL = 400 };

struct pool {
  const struct trace *trace;
  struct memory_use use;
  struct pool_axis axis;
};

// One equal part of a pool's span, as the rows that give it its outline.
struct part {
  const struct allocation *least, *most, *last;
};

static void put_point(buffer *json, struct pool_axis axis, const struct allocation *row) {
  PAGE_PUT_INTS(json, position_of(axis, row), row->total);
}

static void put_part(buffer *json, struct pool_axis axis, struct part part) {
  if (!part.last) return;
  const struct allocation *first = MIN(part.least, part.most), *second = MAX(part.least, part.most);
  put_point(json, axis, first);
  if (second != first) put_point(json, axis, second);
  if (part.last != second) put_point(json, axis, part.last);
}

static void put_points(buffer *json, const struct pool *pool, size_t part_count) {
  const struct trace *trace = pool->trace;
  struct extent extent = {0};
  size_t rows = 0;
  ARRAY_EACH (row, trace->allocations)
    if (row->pool == pool->use.pool) {
      extent_cover(&extent, position_of(pool->axis, row), position_of(pool->axis, row));
      rows++;
    }
  bool merged = rows > 3 * part_count;
  int64_t length = extent_length(extent) / (int64_t)part_count + 1;
  struct part part = {0};
  bool untimed = trace->allocations.items->untimed;
  json_put_bool_member(json, "untimed", untimed);
  json_put_int_member(json, "start", untimed ? extent.start : trace->extent.start - trace->origin);
  json_put_int_member(json, "end", untimed ? extent.end + 1 : trace->extent.end - trace->origin);
  json_put_bool_member(json, "merged", merged);
  json_put_open(json, "points", '[');
  ARRAY_EACH (row, trace->allocations) {
    if (row->pool != pool->use.pool) continue;
    if (!merged || !part.last ||
        (position_of(pool->axis, row) - extent.start) / length !=
            (position_of(pool->axis, part.last) - extent.start) / length) {
      put_part(json, pool->axis, part);
      part = (struct part){row, row};
    }
    if (row->total < part.least->total) part.least = row;
    if (row->total > part.most->total) part.most = row;
    part.last = row;
  }
  put_part(json, pool->axis, part);
  buffer_add_char(json, ']');
}

static void open_site(buffer *json, const struct trace *trace, string_id site, int64_t bytes) {
  json_put_open(json, NULL, '{');
  page_put_label(json, "site", trace_span(trace, site));
  json_put_int_member(json, "bytes", bytes);
}

static void put_leaks(buffer *json, const struct pool *pool, size_t limit) {
  const struct trace *trace = pool->trace;
  AUTO_FREE sort_array order = {0};
  ARRAY_EACH (row, trace->allocations)
    if (row->pool == pool->use.pool && allocation_is_leak(row))
      ARRAY_PUSH(order, (struct sort_item){-row->bytes, 0, (uint32_t)(row - trace->allocations.items)});
  sort_items(order.items, order.count);
  json_put_text_member(json, "leakCheck", span_of(leak_check_name(trace->leak_check)));
  json_put_int_member(json, "leakCount", pool->use.leaks);
  json_put_int_member(json, "leaked", pool->use.leaked);
  json_put_open(json, "leaks", '[');
  for (size_t i = 0; i < MIN(order.count, limit); i++) {
    const struct allocation *row = &trace->allocations.items[order.items[i].row];
    open_site(json, trace, row->site, row->bytes);
    json_put_int_member(json, "at", row->time - trace->origin);
    json_put_int_member(json, "level", row->total);
    buffer_add_char(json, '}');
  }
  buffer_add_char(json, ']');
}

static void put_failures(buffer *json, const struct pool *pool, size_t limit) {
  json_put_open(json, "failures", '[');
  ARRAY_EACH (row, pool->trace->allocations) {
    if (row->pool != pool->use.pool || !row->refused || !limit) continue;
    limit--;
    open_site(json, pool->trace, row->site, row->refused);
    json_put_int_member(json, "at", position_of(pool->axis, row));
    buffer_add_char(json, '}');
  }
  buffer_add_char(json, ']');
}

static void put_pool(buffer *json, const struct pool *pool, size_t pool_count) {
  const struct trace *trace = pool->trace;
  const struct memory_use *use = &pool->use;
  json_put_open(json, NULL, '{');
  json_put_text_member(json, "input", trace_span(trace, trace->name));
  page_put_label(json, "name", trace_span(trace, use->pool));
  json_put_int_member(json, "peak", use->peak);
  if (use->reserved != UNKNOWN) json_put_int_member(json, "reserved", use->reserved);
  json_put_int_member(json, "atEnd", use->live);
  json_put_int_member(json, "allocations", use->allocations);
  json_put_int_member(json, "frees", use->frees);
  json_put_bool_member(json, "guessed", use->guessed);
  json_put_bool_member(json, "summed", use->summed);
  put_points(json, pool, MIN(PARTS_EACH, PARTS_IN_ALL / pool_count));
  page_put_holdings(json, pool->axis, use->pool, pool_count);
  put_failures(json, pool, MIN(ROWS_EACH, ROWS_IN_ALL / pool_count));
  put_leaks(json, pool, MIN(ROWS_EACH, ROWS_IN_ALL / pool_count));
  buffer_add_char(json, '}');
}

static bool put_memory(buffer *json, const struct page_content *content) {
  const struct timeline *timeline = content->timeline;
  AUTO_FREE ARRAY(struct pool) pools = {0};
  AUTO_FREE sort_array order = {0};
  for (size_t i = 0; i < timeline->traces.count; i++) {
    AUTO_FREE memory_use_list uses = memory_use_by_pool(&timeline->traces.items[i]);
    ARRAY_EACH (use, uses) {
      ARRAY_PUSH(order, (struct sort_item){-use->peak, 0, (uint32_t)pools.count});
      ARRAY_PUSH(pools, (struct pool){&timeline->traces.items[i], *use});
    }
  }
  sort_items(order.items, order.count);
  size_t shown = MIN(pools.count, POOL_LIMIT);
  if (shown) {
    buffer_add_text(json, "{\"pools\":[");
    for (size_t i = 0; i < shown; i++) {
      struct pool *pool = &pools.items[order.items[i].row];
      pool->axis = pool_axis_of(pool->trace, pool->use.pool);
      put_pool(json, pool, shown);
    }
    buffer_add_char(json, ']');
    json_put_int_member(json, "leftOut", (int64_t)(pools.count - shown));
    buffer_add_char(json, '}');
  }
  return shown;
}

const struct page_section memory_section = {"memory", put_memory};
