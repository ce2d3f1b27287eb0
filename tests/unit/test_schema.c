#include "model/finish/finish.h"
#include "model/schema/rows.h"
#include "model/schema/stored_rows.h"
#include "model/select/selection.h"
#include "support.h"

// The encoding is compiled again here, against a schema that a test can pretend has grown.
static struct schema_table grown_facts;

static const struct schema_table *table_as_grown(enum table_id id) {
  return id == TABLE_FACTS && grown_facts.columns ? &grown_facts : schema_table(id);
}

#define schema_table(id) table_as_grown(id)
#include "model/schema/stored_rows.c" // NOLINT(bugprone-suspicious-include)
#undef schema_table

TEST(a_column_that_came_later_can_be_unknown) {
  EACH_TABLE (id) {
    const struct schema_table *table = schema_table(id);
    size_t stored = 0;
    EACH_COLUMN (column, table) {
      if (!table->is_stored || !column_is_stored(column) || stored++ < table->first_column_count) continue;
      assert_true(column->optional);
      // Readers that do not know of it leave it zero, except among facts. Every reader gives a stack.
      assert_true(column->unknown == 0 || id == TABLE_FACTS || column->target == TABLE_STACKS);
    }
    assert_in_range(stored, table->first_column_count, STORED_COLUMN_LIMIT);
  }
}

TEST(stored_tables_have_numbers_of_their_own) {
  EACH_TABLE (id)
    if (schema_table(id)->is_stored) assert_int_equal(stored_table_numbered(schema_table(id)->number), id);
}

TEST(trace_json_can_spell_every_reference) {
  EACH_TABLE (id)
    EACH_COLUMN (column, schema_table(id))
      if (schema_table(id)->is_stored && !schema_table(id)->is_pending && column_json_name(column) &&
          column->type == TYPE_ROW)
        assert_true(column->target == TABLE_TRACKS || column->target == TABLE_STACKS);
}

// As if the figures had been added to the table after the file was written.
TEST(a_column_that_a_file_lacks_reads_as_unknown) {
  const struct facts written = {.flops = 0, .bytes = 7};
  struct stored_ids ids = {0};
  ARRAY_PUSH(ids.rows[TABLE_SLICES], 0);
  ARRAY_PUSH(ids.strings, 0);
  AUTO_FREE u32_array texts = {0};
  struct stored_run run;
  stored_run_begin(&run, TABLE_FACTS);
  size_t first_figure = 0;
  while (run.columns[first_figure]->offset != offsetof(struct facts, flops)) first_figure++;
  run.count = first_figure;
  AUTO_BUFFER file = {0};
  stored_row_put(&file, &run, &written, &ids, &texts);

  grown_facts = *schema_table(TABLE_FACTS);
  grown_facts.first_column_count = (unsigned)first_figure;
  stored_run_begin(&run, TABLE_FACTS);
  grown_facts = (struct schema_table){0};
  union any_row row;
  struct cursor in = proto_message(buffer_span(&file));
  assert_true(stored_row_take(&in, &run, &row, &ids));
  assert_int_equal(row.as_FACTS.flops, UNKNOWN);
  assert_int_equal(row.as_FACTS.bytes, UNKNOWN);
  stored_ids_free(&ids);
}

static void add_all_rows(buffer *bytes, const struct trace *trace) {
  EACH_TABLE (id) {
    const struct row_array *rows = trace_rows(trace, id);
    buffer_add_unsigned(bytes, rows->count);
    buffer_add(bytes, (struct span){rows->items, rows->count * schema_table(id)->row_size});
  }
}

TEST(a_view_leaves_its_trace_as_it_was) {
  AUTO(trace_free) struct trace trace = {0};
  string_id name = strings_add_text(&trace.strings, "kernel");
  uint32_t group = trace_add_group(&trace, (struct group){name, SIDE_DEVICE, UNKNOWN, name});
  uint32_t track = trace_add_track(&trace, (struct track){group, name, UNKNOWN});
  for (int64_t start = 0; start < 1000; start += 100)
    trace_add_slice(&trace, (struct slice){start, 80, name, track, NONE, CLASS_COMPUTE});
  trace_finish(&trace, &(struct finish_options){.needs = NEED_EVERYTHING, .threads = 1});
  AUTO_BUFFER before = {0}, after = {0};
  add_all_rows(&before, &trace);

  struct trace view = trace_view(&trace, &(struct selection){150, 350, UNKNOWN}, 0);
  assert_int_equal(view.work.count, 3);
  assert_int_equal(view.slices.items[1].duration, 30);
  trace_free(&view);

  add_all_rows(&after, &trace);
  assert_true(span_equal(buffer_span(&before), buffer_span(&after)));
  assert_int_equal(trace.work.count, 10);
}
