#include "view/prediction.h"

#include "report/replay/scenario_options.h"
#include "wire/json_write.h"
#include "write/html/devices/devices.h"

static bool predict(struct prediction *prediction, const struct timeline *real,
                    const struct scenario *scenario, struct error *error) {
  if (real->narrowed) return FAIL(error, "a replay takes whole traces; run sonde view without a selection");
  AUTO(replay_free) struct replay replay = replay_build(real->traces.items, real->traces.count);
  if (!replay.inputs.count) return FAIL(error, "it has no slices to replay");
  AUTO(outcome_free) struct outcome outcome = scenario_replay(&replay, scenario);
  for (size_t i = 0; i < replay.inputs.count; i++) {
    ARRAY_PUSH(prediction->timeline.traces, trace_view(replay.inputs.items[i].trace, &SELECT_EVERYTHING, 0));
    outcome_retime(&outcome, &replay, i, &ARRAY_LAST(prediction->timeline.traces));
  }
  prediction->index = timeline_index_open(real, &prediction->timeline);
  page_put_outcome(&prediction->answer, &replay, scenario, &outcome);
  return true;
}

void prediction_make(struct prediction *prediction, const struct timeline *real, struct span words) {
  if (prediction->answer.count && span_equal(buffer_span(&prediction->words), words)) return;
  prediction_free(prediction);
  buffer_add(&prediction->words, words);
  AUTO(text_list_free) text_list list = {0};
  while (words.size) ARRAY_PUSH(list, span_copy(span_take_until(&words, '\n')));
  ARRAY_PUSH(list, NULL);
  AUTO(arguments_free) struct arguments arguments = {0};
  AUTO(scenario_request_free) struct scenario_request request = {0};
  struct error error;
  buffer_add_char(&prediction->answer, '{');
  bool ok = arguments_parse(&arguments, list.items, (const struct option_group *[]){&scenario_options, NULL},
                            false, &error) &&
            (!arguments.operands.count || FAIL(&error, "'%s' is no option", arguments.operands.items[0])) &&
            scenario_request_take(&request, &arguments, &error) &&
            predict(prediction, real, &request.scenario, &error);
  if (!ok) json_put_text_member(&prediction->answer, "error", span_of(error.message));
  buffer_add_char(&prediction->answer, '}');
}

void prediction_free(struct prediction *prediction) {
  timeline_index_close(prediction->index);
  timeline_free(&prediction->timeline);
  buffer_free(&prediction->words);
  buffer_free(&prediction->answer);
  prediction->index = NULL;
}
