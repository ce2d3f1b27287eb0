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
                {"oriSeqNo", ORIGINAL_STITCH}};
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

static bool add_successor(struct pypto_topology *topology, int64_t stitch, struct span text) {
  int64_t id;
  if (!span_to_int(text, &id)) return false;
  ARRAY_PUSH(topology->successors, task_key(stitch, id));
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

// Passes over empty fields, and the spaces and quotes that a spreadsheet adds.
static bool next_field(struct span *line, struct span *field) {
  const char *at = line->data, *end = at + line->size;
  while (at < end && (*at == ',' || (uint8_t)*at <= '"')) at++;
  const char *first = at;
  while (at < end && *at != ',' && (uint8_t)*at > '"') at++;
  *field = span_between(first, at);
  *line = span_between(at, end);
  return field->size > 0;
}

static void parse_header(struct span line, struct pypto_topology *topology, u32_array *columns) {
  topology->operation_bits = span_contains(line, "staticSuccCount") ? 16
                             : span_contains(line, "wrapId")        ? 0
                                                                    : 20;
  columns->count = 0;
  for (struct span name; next_field(&line, &name) && !span_is(name, "successors");)
    ARRAY_PUSH(*columns, field_named(name));
}

static bool parse_line(struct span line, struct pypto_topology *topology, const u32_array *columns) {
  struct row row = begin_row(topology);
  struct span field;
  bool whole = true;
  ARRAY_EACH (column, *columns) whole = whole && next_field(&line, &field) && set_field(&row, *column, field);
  while (whole && next_field(&line, &field)) whole = add_successor(topology, row.stitch, field);
  return end_row(topology, &row, whole);
}

// Each process that appends to the file writes the header again.
static bool parse_table(struct span text, struct pypto_topology *topology, int64_t *damaged,
                        struct error *error) {
  u32_array columns = {0};
  char line_end = memchr(text.data, '\n', text.size) ? '\n' : '\r';
  while (text.size) {
    struct span line = span_trim(span_take_until(&text, line_end));
    if (!line.size) continue;
    if (!is_digit(*line.data) && span_contains(line, "taskId"))
      parse_header(line, topology, &columns);
    else
      *damaged += !parse_line(line, topology, &columns);
  }
  bool has_header = columns.count > 0;
  ARRAY_FREE(columns);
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
      while (json_next_element(json)) whole &= add_successor(topology, 0, json_value(json).text);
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
  int64_t damaged = 0;
  *topology = (struct pypto_topology){0};
  if (!stream_read_all(stream, &text, error)) return false;
  bool ok = span_starts_with(span_trim(buffer_span(&text)), "[")
                ? parse_list(&text, topology, &damaged, error)
                : parse_table(buffer_span(&text), topology, &damaged, error);
  NOTE_WARNING(notes, "topology_row_damaged", ok ? damaged : 0,
               "rows of the topology could not be read, so their dependencies are missing");
  return ok;
}

void pypto_topology_free(struct pypto_topology *topology) {
  strings_free(&topology->strings);
  ARRAY_FREE(topology->nodes);
  ARRAY_FREE(topology->successors);
  *topology = (struct pypto_topology){0};
}
