#include "read/pypto/topology.h"

#include "read/pypto/document.h"

enum field {
  STITCH,
  ID,
  ROOT_INDEX,
  ROOT_HASH,
  OPMAGIC,
  LEAF_HASH,
  CORE_TYPE,
  SUBGRAPH,
  WRAP,
  ORIGINAL_ID,
  ORIGINAL_STITCH,
  SUCCESSOR,
  IGNORED
};

static enum field field_named(struct span name) {
  static const struct {
    const char *name;
    enum field field;
  } fields[] = {{"seqNo", STITCH},
                {"taskId", ID},
                {"rootIndex", ROOT_INDEX},
                {"rootHash", ROOT_HASH},
                {"opmagic", OPMAGIC},
                {"opMagic", OPMAGIC},
                {"leafHash", LEAF_HASH},
                {"funcHash", LEAF_HASH},
                {"coreType", CORE_TYPE},
                {"psgId", SUBGRAPH},
                {"wrapId", WRAP},
                {"oriTaskId", ORIGINAL_ID},
                {"oriSeqNo", ORIGINAL_STITCH},
                {"successors", SUCCESSOR}};
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (span_is(name, fields[i].name)) return fields[i].field;
  return IGNORED;
}

struct row {
  struct pypto_node node;
  int64_t stitch, id;
};

static struct row begin_row(const struct pypto_topology *topology) {
  return (struct row){{.root_index = UNKNOWN,
                       .opmagic = UNKNOWN,
                       .core_type = UNKNOWN,
                       .subgraph = UNKNOWN,
                       .wrap = UNKNOWN,
                       .original_id = UNKNOWN,
                       .original_stitch = UNKNOWN,
                       .first_successor = (uint32_t)topology->successors.count},
                      .id = UNKNOWN};
}

static bool set_field(struct row *row, enum field field, struct span text) {
  struct pypto_node *node = &row->node;
  switch (field) {
  case STITCH: return span_to_int(text, &row->stitch);
  case ID: return span_to_int(text, &row->id);
  case ROOT_INDEX: return span_to_int(text, &node->root_index);
  case ROOT_HASH: return node->has_root_hash = hash_parse(text, &node->root_hash);
  case OPMAGIC: return span_to_int(text, &node->opmagic);
  case LEAF_HASH: return node->has_leaf_hash = hash_parse(text, &node->leaf_hash);
  case CORE_TYPE: return span_to_int(text, &node->core_type);
  case SUBGRAPH: return span_to_int(text, &node->subgraph);
  case WRAP: return span_to_int(text, &node->wrap);
  case ORIGINAL_ID: return span_to_int(text, &node->original_id);
  case ORIGINAL_STITCH: return span_to_int(text, &node->original_stitch);
  default: return true;
  }
}

static bool add_successor(struct pypto_topology *topology, struct span text) {
  int64_t id;
  if (!span_to_int(text, &id)) return false;
  ARRAY_PUSH(topology->successors, task_key(0, id));
  return true;
}

static bool end_row(struct pypto_topology *topology, struct row *row, bool whole) {
  if (!whole || row->id == UNKNOWN) {
    topology->successors.count = row->node.first_successor;
    return false;
  }
  row->node.key = task_key(row->stitch, row->id);
  row->node.successor_count = (uint32_t)topology->successors.count - row->node.first_successor;
  ARRAY_PUSH(topology->nodes, row->node);
  return true;
}

// dyn_topo.txt

struct table {
  char separator;
  u32_array columns; // enum field
  int64_t damaged_rows, damaged_hashes;
};

// Takes off the spaces and quotes that a spreadsheet adds.
static struct span next_cell(struct span *line, char separator) {
  size_t end = 0;
  for (bool quoted = false; end < line->size && (quoted || line->data[end] != separator); end++)
    quoted ^= line->data[end] == '"';
  struct span cell = span_trim((struct span){line->data, end});
  *line = span_after(*line, end + 1);
  if (separator == ' ') *line = span_trim(*line);
  if (span_take_prefix(&cell, "\"") && span_ends_with(cell, "\"")) cell.size--;
  return span_trim(cell);
}

static char separator_of(struct span header) {
  for (const char *candidate = "\t;,|"; *candidate; candidate++)
    if (memchr(header.data, *candidate, header.size)) return *candidate;
  return ' ';
}

// The header names only the first successor's column. pandas and Excel make up names for the others.
static bool is_unnamed(struct span name) {
  return !name.size || span_starts_with(name, "Unnamed: ") || span_starts_with(name, "Column");
}

static void parse_header(struct span line, struct pypto_topology *topology, struct table *table) {
  topology->operation_bits = span_contains(line, "staticSuccCount") ? 16
                             : span_contains(line, "wrapId")        ? 0
                                                                    : 20;
  table->separator = separator_of(line);
  table->columns.count = 0;
  bool starts_unnamed = false;
  while (line.size) {
    struct span name = next_cell(&line, table->separator);
    if (!table->columns.count) starts_unnamed = is_unnamed(name);
    ARRAY_PUSH(table->columns, is_unnamed(name) ? SUCCESSOR : field_named(name));
  }
  // One unnamed column before the table numbers its rows.
  if (starts_unnamed && table->columns.count > 1 && table->columns.items[1] != SUCCESSOR)
    table->columns.items[0] = IGNORED;
}

static void parse_line(struct span line, struct pypto_topology *topology, struct table *table) {
  struct row row = begin_row(topology);
  bool whole = true, blank = true, lost_hash = false;
  for (size_t i = 0; line.size || i < table->columns.count; i++) {
    enum field field = i < table->columns.count ? table->columns.items[i] : SUCCESSOR;
    struct span cell = span_without_zero_fraction(next_cell(&line, table->separator));
    blank &= !cell.size;
    if (field == SUCCESSOR)
      whole &= !cell.size || add_successor(topology, cell);
    else if (cell.size && (field == ROOT_HASH || field == LEAF_HASH))
      lost_hash |= !set_field(&row, field, cell);
    else
      whole &= set_field(&row, field, cell);
  }
  if (blank) return;
  // The stitch's column may follow the successors'.
  for (size_t i = row.node.first_successor; i < topology->successors.count; i++)
    topology->successors.items[i] = task_key(row.stitch, (int64_t)topology->successors.items[i]);
  if (end_row(topology, &row, whole))
    table->damaged_hashes += lost_hash;
  else
    table->damaged_rows++;
}

// Each process that appends to the file writes the header again.
static bool parse_table(struct span text, struct pypto_topology *topology, struct table *table,
                        struct error *error) {
  char line_end = memchr(text.data, '\n', text.size) ? '\n' : '\r';
  while (text.size) {
    struct span line = span_take_until(&text, line_end), trimmed = span_trim(line);
    if (!trimmed.size) continue;
    if (!is_digit(*trimmed.data) && span_contains(line, "taskId"))
      parse_header(line, topology, table);
    else if (table->columns.count)
      parse_line(line, topology, table);
    else
      table->damaged_rows += is_digit(*trimmed.data); // anything else above the header is a title
  }
  bool has_header = table->columns.count > 0;
  ARRAY_FREE(table->columns);
  if (has_header) return true;
  error_set(error, "it has no header line with taskId");
  return FAIL_FIX(error, "give PyPTO's dyn_topo.txt or topo.json");
}

// topo.json, whose ids are whole keys

static bool parse_object(struct json *json, struct pypto_topology *topology) {
  struct row row = begin_row(topology);
  bool whole = true;
  for (struct span key; json_next_member(json, &key);) {
    if (span_is(key, "successors") && json_enter(json, '[')) {
      while (json_next_element(json)) whole &= add_successor(topology, json_value(json).text);
      continue;
    }
    struct json_value value = json_value(json);
    if (span_is(key, "funcName") && value.type == JSON_STRING)
      row.node.function = strings_add(&topology->strings, value.text);
    else if (span_is(key, "semanticLabel") && value.type == JSON_STRING)
      row.node.label = strings_add(&topology->strings, value.text);
    else if (!span_is(key, "seqNo"))
      set_field(&row, field_named(key), value.text);
  }
  return end_row(topology, &row, whole && !json->failed_at);
}

static bool parse_list(buffer *text, struct pypto_topology *topology, int64_t *damaged, struct error *error) {
  struct json json = json_open(text);
  topology->is_static = json_enter(&json, '[');
  while (json_next_element(&json)) {
    if (json_enter(&json, '{'))
      *damaged += !parse_object(&json, topology);
    else
      json_fail(&json, json.at);
  }
  json_close(&json);
  return document_check(&json, text, error);
}

bool pypto_topology_read(struct stream *stream, struct pypto_topology *topology, note_list *notes,
                         struct error *error) {
  AUTO_BUFFER text = {0};
  struct table table = {0};
  *topology = (struct pypto_topology){0};
  if (!stream_read_all(stream, &text, error)) return false;
  bool ok = span_starts_with(span_trim(buffer_span(&text)), "[")
                ? parse_list(&text, topology, &table.damaged_rows, error)
                : parse_table(buffer_span(&text), topology, &table, error);
  NOTE_WARNING(notes, "topology_row_damaged", ok ? table.damaged_rows : 0,
               "rows of the topology could not be read, so their dependencies are missing");
  NOTE_WARNING(notes, "topology_hash_damaged", ok ? table.damaged_hashes : 0,
               "hashes in the topology are not whole numbers, as after a spreadsheet has rounded them, so "
               "tasks lack their names");
  return ok;
}

void pypto_topology_free(struct pypto_topology *topology) {
  strings_free(&topology->strings);
  ARRAY_FREE(topology->nodes);
  ARRAY_FREE(topology->successors);
  *topology = (struct pypto_topology){0};
}
