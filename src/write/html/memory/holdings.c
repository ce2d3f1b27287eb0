// A long history keeps only some moments, the peak and the failures among them. Its figures are exact at
// those.
#include "write/html/memory/holdings.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "report/memory/holders.h"
#include "wire/json_write.h"
#include "write/html/packing.h"
#include "write/html/values.h"

// Of all pools together
enum { CHANGE_LIMIT = 60000, SITE_LIMIT = 2000, STACK_LIMIT = 1000, STACK_BYTES = 1500 };

struct holder {
  int64_t bytes, blocks, peak;
  const struct allocation *first;
  bool is_kept, has_changed;
};

struct holder_table {
  struct keys keys; // a site and a stack
  ARRAY(struct holder) list;
};

struct history {
  struct pool_axis axis;
  ARRAY(const struct allocation *) rows;
  u32_array holder_of; // by row
  struct holder_table holders;
  const struct allocation *peak;
};

// Stands for the sites that there is no room for.
#define OTHER_SITES UINT64_MAX

struct pool_axis pool_axis_of(const struct trace *trace, string_id pool) {
  ARRAY_EACH (row, trace->allocations)
    if (row->pool == pool && !row->carried)
      return (struct pool_axis){trace, (size_t)(row - trace->allocations.items)};
  return (struct pool_axis){trace};
}

static uint32_t add_to(struct holder_table *table, uint64_t site, uint64_t stack,
                       const struct allocation *row) {
  uint32_t id = keys_add(&table->keys, site, stack);
  if (id == table->list.count) ARRAY_PUSH(table->list, (struct holder){.first = row});
  struct holder *holder = &table->list.items[id];
  holder->bytes = saturating_add(holder->bytes, row->bytes);
  holder->peak = MAX(holder->peak, holder->bytes);
  return id;
}

static void holder_table_free(struct holder_table *table) {
  keys_free(&table->keys);
  ARRAY_FREE(table->list);
}

static void keep_largest(struct holder_table *table, size_t count) {
  AUTO_FREE sort_array order = {0};
  for (uint32_t id = 0; id < table->list.count; id++)
    ARRAY_PUSH(order, (struct sort_item){-table->list.items[id].peak, 0, id});
  sort_items(order.items, order.count);
  for (size_t i = 0; i < MIN(order.count, count); i++) table->list.items[order.items[i].row].is_kept = true;
}

static bool is_kept(const struct holder_table *table, uint64_t site, uint64_t stack) {
  return table->list.items[keys_find(&table->keys, site, stack)].is_kept;
}

// A small stack joins the rest of its site, and a small site the other sites.
static void choose_holders(struct history *history, size_t pool_count) {
  AUTO(holder_table_free) struct holder_table sites = {0}, stacks = {0};
  ARRAY_EACH (row, history->rows) {
    add_to(&sites, (*row)->site, NONE, *row);
    add_to(&stacks, (*row)->site, (*row)->stack, *row);
  }
  keep_largest(&sites, SITE_LIMIT / pool_count);
  keep_largest(&stacks, STACK_LIMIT / pool_count);
  ARRAY_EACH (each, history->rows) {
    const struct allocation *row = *each;
    bool has_site = !row->site || is_kept(&sites, row->site, NONE);
    uint32_t stack = has_site && is_kept(&stacks, row->site, row->stack) ? row->stack : NONE;
    ARRAY_PUSH(history->holder_of, add_to(&history->holders, has_site ? row->site : OTHER_SITES, stack, row));
  }
}

static bool ends_moment(const struct history *history, size_t at, size_t since, size_t stride) {
  const struct allocation *row = history->rows.items[at];
  return at + 1 == history->rows.count || row == history->peak || row->refused ||
         (since >= stride &&
          position_of(history->axis, history->rows.items[at + 1]) > position_of(history->axis, row));
}

// A moment is its time, the pool's total and reserve, and the holders that have changed, with their bytes and
// blocks. Returns the number of those changes.
static size_t pack_moments(struct history *history, size_t stride, buffer *bytes) {
  AUTO_FREE u32_array changed = {0};
  ARRAY_EACH (holder, history->holders.list) holder->bytes = holder->blocks = 0;
  size_t changes = 0;
  int64_t last_position = 0;
  for (size_t at = 0, since = 1; at < history->rows.count; at++, since++) {
    const struct allocation *row = history->rows.items[at];
    struct holder *holder = &history->holders.list.items[history->holder_of.items[at]];
    holder->bytes = saturating_add(holder->bytes, row->bytes);
    if (row->block != NONE && row->bytes) holder->blocks += row->release ? -1 : 1;
    if (!holder->has_changed) ARRAY_PUSH(changed, history->holder_of.items[at]);
    holder->has_changed = true;
    if (!ends_moment(history, at, since, stride)) continue;
    pack_signed(bytes, saturating_subtract(position_of(history->axis, row), last_position));
    pack_signed(bytes, row->total);
    pack_signed(bytes, row->reserved);
    pack_unsigned(bytes, (int64_t)changed.count);
    ARRAY_EACH (id, changed) {
      pack_unsigned(bytes, *id);
      pack_signed(bytes, history->holders.list.items[*id].bytes);
      pack_signed(bytes, history->holders.list.items[*id].blocks);
      history->holders.list.items[*id].has_changed = false;
    }
    last_position = position_of(history->axis, row);
    changes += changed.count;
    changed.count = since = 0;
  }
  return changes;
}

// Each is its site, or null for the other sites, and its stack.
static void put_holders(const struct history *history, buffer *json) {
  AUTO(strings_free) struct strings texts = {0};
  AUTO(named_holders_close) struct named_holders named;
  named_holders_open(&named, history->axis.trace, HELD_BY_STACK, &texts);
  AUTO_BUFFER text = {0};
  buffer_add_char(&text, '[');
  for (size_t id = 0; id < history->holders.list.count; id++) {
    struct key key = history->holders.keys.list.items[id];
    json_put_open(&text, NULL, '[');
    if (key.a == OTHER_SITES)
      buffer_add_text(&text, "null");
    else
      page_put_text(&text, trace_span(history->axis.trace, (string_id)key.a), PAGE_LABEL_LIMIT);
    buffer_add_char(&text, ',');
    string_id stack =
        key.b == NONE ? 0 : named.holders.of(&named.holders, history->holders.list.items[id].first);
    page_put_text(&text, strings_span(&texts, stack), STACK_BYTES);
    buffer_add_char(&text, ']');
  }
  buffer_add_char(&text, ']');
  packed_put(json, "holders", buffer_span(&text));
}

void page_put_holdings(buffer *json, struct pool_axis axis, string_id pool, size_t pool_count) {
  struct history history = {axis};
  ARRAY_EACH (row, axis.trace->allocations) {
    if (row->pool != pool) continue;
    ARRAY_PUSH(history.rows, row);
    if (!history.peak || row->total > history.peak->total) history.peak = row;
  }
  choose_holders(&history, pool_count);
  AUTO_BUFFER bytes = {0};
  size_t limit = CHANGE_LIMIT / pool_count, stride = history.rows.count / limit + 1;
  for (; pack_moments(&history, stride, &bytes) > limit && stride < history.rows.count; stride *= 2)
    bytes.count = 0;
  json_put_open(json, "holdings", '{');
  json_put_bool_member(json, "thinned", stride > 1);
  packed_put(json, "moments", buffer_span(&bytes));
  put_holders(&history, json);
  buffer_add_char(json, '}');
  ARRAY_FREE(history.rows);
  ARRAY_FREE(history.holder_of);
  holder_table_free(&history.holders);
}
