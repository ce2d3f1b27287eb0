// sonde query
#include "sql/query.h"
#include "base/numbers.h"
#include "cli/command.h"
#include "cli/commands/query_mistakes.h"
#include "cli/inputs.h"
#include "cli/options/choices.h"
#include "cli/options/printing.h"
#include "write/arrow/arrow.h"
#include "write/messages.h"

enum { QUERY_ROWS = 100 };

struct request {
  bool wants_schema;
  const char *table;
};

static const struct option options[] = {
    {"schema", 0, NULL, "list the tables and their columns, and read nothing",
     BIND(struct request, wants_schema)},
    {"table", 0, "NAME", "print this whole table, in place of any SQL", BIND(struct request, table),
     list_sql_tables},
};
static const struct option_group query_options = OPTION_GROUP("Options", options);

// For "sum(x)" and its like, which keep the unit of x, gives "x". Otherwise gives the whole name.
static struct span subject_of(const char *name) {
  static const char *const keepers[] = {"sum(", "total(", "avg(", "min(", "max("};
  for (size_t i = 0; i < COUNT_OF(keepers); i++)
    if (strncasecmp(name, keepers[i], strlen(keepers[i])) == 0 && span_ends_with(span_of(name), ")"))
      return span_between(name + strlen(keepers[i]), name + strlen(name) - 1);
  return span_of(name);
}

static bool has_last_word(struct span name, const char *word) {
  if (!span_ends_with(name, word)) return false;
  return name.size == strlen(word) || strchr("_.", name.data[name.size - strlen(word) - 1]);
}

static bool holds_type(const struct table *table, size_t column, enum cell_type type) {
  for (size_t row = 0; row < table_rows(table); row++)
    if (table_row(table, row)[column].type == type) return true;
  return false;
}

static enum column_kind kind_of(const struct table *table, size_t column) {
  static const char *const labels[] = {"id", "pid", "tid", "step", "address", "nanos"};
  struct span name = subject_of(table->columns.items[column].name);
  if (holds_type(table, column, CELL_TEXT))
    return span_is(name, "name") || span_is(name, "function") ? COLUMN_NAME : COLUMN_TEXT;
  // Arithmetic can change the unit.
  bool is_plain = strcspn(name.data, " +-*/%(") >= name.size;
  if (is_plain && has_last_word(name, "ns")) return COLUMN_TIME;
  if (is_plain && has_last_word(name, "bytes")) return COLUMN_BYTES;
  for (size_t i = 0; i < COUNT_OF(labels); i++)
    if (has_last_word(name, labels[i]) && !holds_type(table, column, CELL_REAL)) return COLUMN_NUMBER;
  return COLUMN_COUNT;
}

static void make_readable(struct table *table) {
  table->keeps_columns = true;
  table->when_empty = "no rows";
  for (size_t i = 0; i < table->columns.count; i++) {
    struct column *column = &table->columns.items[i];
    column->heading = column->name;
    column->kind = kind_of(table, i);
    if (column->kind != COLUMN_TIME && column->kind != COLUMN_BYTES) continue;
    for (size_t at = i; at < table->cells.count; at += table->columns.count)
      if (table->cells.items[at].type == CELL_REAL)
        table->cells.items[at] = cell_int(saturating_round(table->cells.items[at].real));
  }
}

static bool print_result(struct table *result, const struct printing *printing, struct error *error) {
  if (printing->format->for_people) make_readable(result);
  struct document document = {0};
  ARRAY_PUSH(document.tables, (struct titled_table){"query", "Query", result});
  return printing_print(printing, &document, error);
}

static int answer(struct query *query, struct command_inputs *inputs, const struct printing *printing) {
  struct error error;
  struct timeline timeline = {0};
  bool loaded = command_inputs_merge(inputs, query_needs(query), &timeline, &error) &&
                query_load(query, &timeline, &error);
  timeline_free(&timeline);
  if (!loaded) return print_error(EXIT_FILE, &error);
  if (!query_run(query, &error)) {
    error_set_subject(&error, "running the SQL");
    return print_error(error.system_code ? EXIT_FILE : EXIT_USAGE, &error);
  }
  if (printing->format->for_people && query->result.columns.count > TABLE_COLUMN_LIMIT)
    print_status("only the first %d columns are shown; --format csv gives all", TABLE_COLUMN_LIMIT);
  return print_result(&query->result, printing, &error) ? EXIT_DONE : print_error(EXIT_FILE, &error);
}

// The inputs are the operands from `first` on.
static int answer_sql(const char *sql, const struct arguments *arguments, size_t first,
                      const struct printing *printing) {
  struct error error;
  AUTO(query_free) struct query query;
  if (!query_prepare(&query, sql, &error)) return print_query_mistake(&query, &error);
  struct command_inputs inputs;
  int status = command_inputs_open(&inputs, arguments, arguments->operands.items + first,
                                   arguments->operands.count - first, false);
  return command_inputs_close(&inputs, status == EXIT_DONE ? answer(&query, &inputs, printing) : status);
}

// Straight from the model, which is ten times as fast as through SQLite.
static int stream_table(const struct sql_table *table, struct command_inputs *inputs) {
  struct error error;
  struct sink sink;
  AUTO(timeline_free) struct timeline timeline = {0};
  AUTO(notes_free) note_list notes = {0};
  if (!command_inputs_merge(inputs, sql_table_needs(table, ALL_COLUMNS), &timeline, &error) ||
      !sink_open(&sink, "-", false, &error))
    return print_error(EXIT_FILE, &error);
  arrow_write_table(&sink, false, table, &timeline, &notes);
  inputs->warnings += print_warnings(NULL, &notes);
  return sink_finish(&sink, &error) ? EXIT_DONE : print_error(EXIT_FILE, &error);
}

static int print_table(const char *name, const struct arguments *arguments, const struct printing *printing) {
  const struct sql_table *table = sql_table_named(span_of(name));
  struct error error;
  if (!table) {
    fail_unlisted(&error, "table", name, list_sql_tables);
    return print_error(EXIT_USAGE, &error);
  }
  AUTO_FREE char *sql = memory_format("SELECT * FROM %s", table->name);
  if (!printing->format->is_binary || printing->style.top) return answer_sql(sql, arguments, 0, printing);
  struct command_inputs inputs;
  int status =
      command_inputs_open(&inputs, arguments, arguments->operands.items, arguments->operands.count, false);
  return command_inputs_close(&inputs, status == EXIT_DONE ? stream_table(table, &inputs) : status);
}

static int print_schema(void) {
  AUTO_BUFFER schema = {0};
  sql_database_declare(&schema);
  return command_print(buffer_span(&schema));
}

static int run(const struct arguments *arguments) {
  struct error error;
  struct request request = {0};
  struct printing printing = {0};
  if (!options_take(&query_options, arguments, &request, &error) ||
      !printing_take_options(&printing, arguments, QUERY_ROWS, &error))
    return print_error(EXIT_USAGE, &error);
  if (request.wants_schema) return print_schema();
  if (request.table) return print_table(request.table, arguments, &printing);
  if (!arguments->operands.count)
    return print_misuse("no SQL was given", "try sonde query 'SELECT name, duration_ns FROM slice' INPUT");
  return answer_sql(arguments->operands.items[0], arguments, 1, &printing);
}

const struct command query_command = {
    .name = "query",
    .summary = "ask a question in SQL",
    .operands = "SQL INPUT...",
    .description =
        "Runs SQLite's SQL on the tables below, filled from the inputs. Times are in nanoseconds.\n",
    .examples = "sonde query 'SELECT name, duration_ns FROM slice ORDER BY 2 DESC LIMIT 5' trace.json\n"
                "sonde query --format csv 'SELECT step, op, sum(duration_ns) FROM work GROUP BY 1, 2' run\n",
    .groups = {&query_options, &printing_options},
    .add_groups = add_reading_groups,
    .listing = {"Tables, with a row for", list_sql_tables},
    .run = run,
};
