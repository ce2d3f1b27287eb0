#include "write/html/evidence.h"

#include "base/options.h"
#include "wire/json_write.h"
#include "write/html/answers.h"

enum { ROW_LIMIT = 50, TABLE_BYTES = 12 << 10 };

struct request {
  text_list reports, names;
  const char *key, *sort, *side;
  struct selection selection;
};

// Those of `sonde report` that findings use.
static const struct option options[] = {
    {"report", 'r', "NAME,...", NULL, BIND(struct request, reports)},
    {"by", 0, "KEY", NULL, BIND(struct request, key)},
    {"sort", 0, "ORDER", NULL, BIND(struct request, sort)},
    {"from", 0, "T", NULL, BIND_DURATION(struct request, selection.from, 0)},
    {"until", 0, "T", NULL, BIND_DURATION(struct request, selection.until, 0)},
    {"step", 0, "N", NULL, BIND_INTEGER(struct request, selection.step, 0, INT64_MAX)},
    {"name", 0, "GLOB", NULL, BIND(struct request, names)},
    {"side", 0, "SIDE", NULL, BIND(struct request, side)},
};
static const struct option_group request_options = OPTION_GROUP(NULL, options);

static void request_free(struct request *request) { options_free(&request_options, request); }

// Its flags replace the user's, as in the command that the terminal offers.
static struct timeline select_part(const struct timeline *timeline, const struct request *request) {
  struct selection selection = request->selection;
  if (request->names.count) selection.names = request->names;
  for (enum side side = SIDE_HOST; request->side && side <= SIDE_DEVICE; side++)
    selection.hides_side[side] = strcmp(request->side, side_name(side)) != 0;
  struct timeline part = {0};
  for (size_t i = 0; i < timeline->traces.count; i++) {
    const struct trace *whole = timeline->narrowed ? &timeline->wholes.items[i] : &timeline->traces.items[i];
    ARRAY_PUSH(part.traces, trace_view(whole, &selection, whole->origin));
  }
  return part;
}

static void put_tables(buffer *json, const struct request *request, const struct page_content *content) {
  AUTO(timeline_free) struct timeline part = select_part(content->timeline, request);
  AUTO(answers_free) answer_list answers = {0};
  ARRAY_EACH (name, request->reports) answers_request_by(&answers, report_named(*name), request->key);
  page_fold(&answers, &part, content->options->threads);
  page_finish(&answers, &part);
  answers_apply_options(&answers, &(struct report_options){.by_total = request->sort});
  json_put_open(json, "tables", '[');
  ARRAY_EACH (answer, answers)
    page_put_table(json, answer, (struct table_limits){ROW_LIMIT, TABLE_BYTES}, part.traces.count > 1);
  buffer_add_char(json, ']');
}

void page_put_evidence(buffer *json, const struct summary_finding *finding,
                       const struct page_content *content) {
  AUTO_FREE text_list words = {0};
  ARRAY_APPEND(words, finding->arguments.items, finding->arguments.count);
  ARRAY_PUSH(words, NULL);
  AUTO(arguments_free) struct arguments arguments = {0};
  AUTO(request_free)
  struct request request = {.selection = content->timeline->narrowed ? content->timeline->selection
                                                                     : SELECT_EVERYTHING};
  struct error error;
  if (!arguments_parse(&arguments, words.items, (const struct option_group *[]){&request_options, NULL},
                       false, &error) ||
      !options_take(&request_options, &arguments, &request, &error))
    return;
  if (request.reports.count && arguments.given.count > 1 + (size_t)(request.key != NULL))
    put_tables(json, &request, content);
}
