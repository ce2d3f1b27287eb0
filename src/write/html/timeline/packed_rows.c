// Rows and flows, as columns of varints. Like with like compresses best.
#include "write/html/timeline/packed.h"
#include "write/html/values.h"

enum column {
  ROWS, // for each: its track, whether it is nested, and how many runs it has
  GAPS, // signed, from the end of the run before it in the row
  DURATIONS,
  NAMES,
  TAGS,
  IDS,    // signed, from the id before. Not for merged runs
  EXTRAS, // a merged run's count, or a slice's time in children
  FLOWS,  // for each: its kind, its target from the last flow's (signed), and its source from that (signed)
  COLUMN_COUNT
};

// The low bits are the class, and CLASS_COUNT stands for a sample.
enum { TAG_PATH = 16, TAG_MERGED = 32, TAG_DESCRIBED = 64 };
enum { MERGED_NAME_LIMIT = 2000 };

// JavaScript's numbers could not get back from a wild time to the nanosecond.
#define EARLIEST (-(INT64_C(1) << 50))

struct row_packer {
  int64_t width, last_id, last_target, merged;
  buffer columns[COLUMN_COUNT];
  struct strings names;
  described_list *described;
  // Of the input in hand
  u32_array known_names;
  bool *kept;
};

static void add_unsigned(struct row_packer *packer, enum column column, int64_t value) {
  pack_unsigned(&packer->columns[column], value);
}

static void add_signed(struct row_packer *packer, enum column column, int64_t value) {
  pack_signed(&packer->columns[column], value);
}

// Returns its tag.
static int add_single(struct row_packer *packer, const struct shown_track *track, uint32_t track_id,
                      struct mark mark, int64_t duration) {
  const struct trace *trace = track->input->trace;
  int64_t id = mark_id(track, mark);
  add_signed(packer, IDS, id - packer->last_id);
  packer->last_id = id;
  bool described = track->sampled || slice_has_arguments(trace, mark.id);
  if (described) ARRAY_PUSH(*packer->described, (struct described){id, duration, track_id});
  if (track->sampled) {
    add_unsigned(packer, EXTRAS, 0);
    return CLASS_COUNT | TAG_DESCRIBED;
  }
  packer->kept[mark.id] = true;
  add_unsigned(packer, EXTRAS, duration - track->input->self[mark.id]);
  return trace->slices.items[mark.id].class | (described ? TAG_DESCRIBED : 0);
}

static void add_row(struct row_packer *packer, const struct shown_track *track, uint32_t track_id,
                    const struct row *row) {
  int64_t runs = 0, end = 0;
  for (uint32_t at = 0; at < row->marks.count; runs++) {
    struct run run = row_run(row, at, packer->width, INT64_MAX, &track->input->matcher);
    struct mark mark = row->marks.items[run.longest_at];
    int64_t start = MAX(run.start, EARLIEST), duration = saturating_subtract(run.end, run.start);
    add_signed(packer, GAPS, saturating_subtract(start, end));
    add_unsigned(packer, DURATIONS, duration);
    add_unsigned(packer, NAMES,
                 strings_translate(&packer->names, &row->trace->strings, &packer->known_names, mark.name));
    if (run.count > 1) {
      add_unsigned(packer, EXTRAS, run.count);
      packer->merged += run.count;
    }
    int tag = run.count > 1 ? TAG_MERGED : add_single(packer, track, track_id, mark, duration);
    add_unsigned(packer, TAGS, tag | (run.flags & FLAG_PATH ? TAG_PATH : 0));
    end = saturating_add(start, duration);
    at += run.count;
  }
  add_unsigned(packer, ROWS, track_id);
  add_unsigned(packer, ROWS, row->nested);
  add_unsigned(packer, ROWS, runs);
}

static void add_flow(struct row_packer *packer, const struct input *input, int kind, uint32_t from,
                     uint32_t to) {
  if (!packer->kept[from] || !packer->kept[to]) return;
  add_unsigned(packer, FLOWS, kind);
  add_signed(packer, FLOWS, input->first_id + to - packer->last_target);
  add_signed(packer, FLOWS, (int64_t)from - to);
  packer->last_target = input->first_id + to;
}

static void add_flows(struct row_packer *packer, const struct input *input) {
  ARRAY_EACH (flow, input->trace->flows) add_flow(packer, input, (int)flow->kind, flow->from, flow->to);
  for (size_t i = 1; i < input->path.count; i++)
    add_flow(packer, input, FLOW_KIND_COUNT, input->path.items[i - 1], input->path.items[i]);
}

static void add_inputs(struct row_packer *packer, const struct timeline_index *index) {
  uint32_t id = 0;
  ARRAY_EACH (input, index->inputs) {
    AUTO_FREE bool *kept = NEW(bool, input->trace->slices.count);
    packer->kept = kept;
    for (; id < index->tracks.count && index->tracks.items[id].input == input; id++)
      ARRAY_EACH (row, index->tracks.items[id].rows) add_row(packer, &index->tracks.items[id], id, row);
    add_flows(packer, input);
    ARRAY_FREE(packer->known_names);
    packer->kept = NULL;
  }
}

static void put_names(const struct row_packer *packer, buffer *json) {
  AUTO_BUFFER list = {0};
  buffer_add_char(&list, '[');
  for (string_id id = 0; id < strings_count(&packer->names); id++) {
    json_put_separator(&list);
    page_put_slice_name(&list, strings_span(&packer->names, id),
                        packer->width ? MERGED_NAME_LIMIT : SIZE_MAX);
  }
  buffer_add_char(&list, ']');
  packed_put(json, "texts", buffer_span(&list));
}

static void put_words(buffer *json) {
  json_put_open(json, "classes", '[');
  for (enum slice_class class = 0; class < CLASS_COUNT; class ++)
    buffer_format(json, "\"%s\",", class_name(class));
  buffer_add_text(json, "\"sample\"]");
  json_put_open(json, "flowKinds", '[');
  for (enum flow_kind kind = 0; kind < FLOW_KIND_COUNT; kind++)
    buffer_format(json, "\"%s\",", flow_kind_name(kind));
  buffer_add_text(json, "\"" PATH_FLOW "\"]");
}

int64_t pack_rows(const struct timeline_index *index, int64_t width, buffer *json,
                  described_list *described) {
  static const char *const keys[COLUMN_COUNT] = {"rows", "gaps", "durations", "names",
                                                 "tags", "ids",  "extras",    "flows"};
  struct row_packer packer = {width, .described = described};
  add_inputs(&packer, index);
  buffer_add_char(json, '{');
  for (enum column column = 0; column < COLUMN_COUNT; column++) {
    packed_put(json, keys[column], buffer_span(&packer.columns[column]));
    buffer_free(&packer.columns[column]);
  }
  put_names(&packer, json);
  put_words(json);
  buffer_add_char(json, '}');
  strings_free(&packer.names);
  return packer.merged;
}
