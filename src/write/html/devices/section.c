// The section `devices`: what its charts need beyond the reports, and what each likely fix would gain.
#include "write/html/section.h"
#include "report/replay/scenario_options.h"
#include "wire/json_write.h"
#include "write/html/devices/devices.h"
#include "write/html/values.h"

void page_put_outcome(buffer *json, const struct replay *replay, const struct scenario *scenario,
                      const struct outcome *outcome) {
  AUTO(text_list_free) text_list words = {0};
  AUTO(notes_free) note_list notes = {0};
  scenario_add_words(scenario, &words);
  scenario_note_unmatched(scenario, outcome, &notes);
  replay_add_notes(replay, &notes);
  page_put_texts(json, "words", &words);
  json_put_int_member(json, "measured", outcome->measured);
  json_put_int_member(json, "predicted", outcome->predicted);
  json_put_bool_member(json, "isWholeRun", replay->inputs.items->is_whole_run);
  json_put_open(json, "warnings", '[');
  ARRAY_EACH (note, notes) {
    if (note->severity != SEVERITY_WARNING) continue;
    json_put_separator(json);
    page_put_text(json, span_of(note->message), PAGE_TEXT_LIMIT);
  }
  buffer_add_char(json, ']');
}

// A selection leaves out what the rest waited for.
static bool put_gains(buffer *json, const struct timeline *timeline) {
  bool has_work = false;
  ARRAY_EACH (trace, timeline->traces) has_work |= trace->work.count || trace->host_calls.count;
  if (timeline->narrowed || !has_work) return false;
  AUTO(replay_free) struct replay replay = replay_build(timeline->traces.items, timeline->traces.count);
  if (!replay.inputs.count) return false;
  AUTO(fixes_free) struct fixes fixes = likely_fixes(&replay);
  json_put_open(json, "gains", '[');
  ARRAY_EACH (fix, fixes.list) {
    AUTO(outcome_free) struct outcome outcome = scenario_replay(&replay, &fix->scenario);
    json_put_open(json, NULL, '{');
    page_put_label(json, "description", span_of(fix->description));
    page_put_outcome(json, &replay, &fix->scenario, &outcome);
    buffer_add_char(json, '}');
  }
  buffer_add_char(json, ']');
  return true;
}

static bool put_devices(buffer *json, const struct page_content *content) {
  size_t before = json->count;
  buffer_add_char(json, '{');
  bool any = page_put_steps(json, content->timeline);
  any |= page_put_calls(json, content->timeline);
  ARRAY_EACH (trace, content->timeline->traces)
    ARRAY_EACH (track, trace->tracks) any |= track->unit && trace->work.count;
  any |= put_gains(json, content->timeline);
  buffer_add_char(json, '}');
  if (!any) json->count = before;
  return any;
}

const struct page_section devices_section = {"devices", put_devices};
