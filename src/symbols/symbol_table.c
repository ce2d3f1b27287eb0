#include "symbols/symbol_table.h"

#include "base/search.h"
#include "base/sort.h"

void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, struct span name,
                      uint32_t preference) {
  uint64_t end = size > UINT64_MAX - start ? UINT64_MAX : start + size;
  if (name.size)
    ARRAY_PUSH(table->symbols, (struct symbol){start, end, name.data, (uint32_t)name.size, preference});
}

static bool in_order(const struct symbol_table *table) {
  for (size_t i = 1; i < table->symbols.count; i++) {
    const struct symbol *a = &table->symbols.items[i - 1], *b = a + 1;
    if (a->start > b->start || (a->start == b->start && a->preference > b->preference)) return false;
  }
  return true;
}

static void sort_symbols(struct symbol_table *table) {
  if (in_order(table)) return;
  size_t count = table->symbols.count;
  AUTO_FREE struct sort_item *order = NEW(struct sort_item, count);
  for (uint32_t i = 0; i < count; i++) {
    const struct symbol *symbol = &table->symbols.items[i];
    order[i] = (struct sort_item){(int64_t)(symbol->start ^ UINT64_C(1) << 63), symbol->preference, i};
  }
  sort_items(order, count);
  AUTO_FREE struct symbol *unsorted = table->symbols.items;
  table->symbols.items = NEW(struct symbol, count);
  table->symbols.capacity = count;
  for (size_t i = 0; i < count; i++) table->symbols.items[i] = unsorted[order[i].row];
}

void symbol_table_seal(struct symbol_table *table) {
  sort_symbols(table);
  table->reach.count = 0;
  uint64_t reach = 0;
  ARRAY_EACH (symbol, table->symbols) {
    reach = MAX(reach, symbol->end);
    ARRAY_PUSH(table->reach, reach);
  }
}

const struct symbol *symbol_table_at(const struct symbol_table *table, uint64_t address) {
  size_t low = COUNT_LEADING(i, table->reach.count, table->symbols.items[i].start <= address);
  const struct symbol *best = NULL;
  for (; low && table->reach.items[low - 1] > address && (!best || table->later_wins); low--) {
    const struct symbol *symbol = &table->symbols.items[low - 1];
    if (symbol->end > address && (!best || symbol->preference > best->preference)) best = symbol;
  }
  return best;
}

struct span symbol_table_find(const struct symbol_table *table, uint64_t address) {
  const struct symbol *symbol = symbol_table_at(table, address);
  return symbol ? (struct span){symbol->name, symbol->name_size} : SPAN("");
}

void symbol_table_free(struct symbol_table *table) {
  ARRAY_FREE(table->symbols);
  ARRAY_FREE(table->reach);
  arena_free(&table->names);
}
