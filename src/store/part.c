#include "store/part.h"

#include "report/diff/diff.h"
#include "report/summary/summary.h"
#include "store/note.h"
#include "store/section.h"
#include "wire/proto_write.h"
#include "wire/sealed.h"

// The name comes first. A condition is one of the summary's, by name.
enum { PART_NAME = 1, PART_CONDITION_MET, PART_CONDITION_UNMET, PART_SECTION, PART_NOTE };

static void request_each_key(answer_list *answers, const struct report *report) {
  for (size_t key = 0; key < REPORT_KEY_LIMIT && (!key || report->keys[key]); key++)
    answers_request(answers, report, key);
}

// `notes` is made from the notes themselves, and one tree of calls serves all the reports on it.
static answer_list request_everything(void) {
  answer_list answers = {0};
  summary_request(&answers);
  ARRAY_EACH (answer, answers) answer->applies = NULL;
  for (size_t i = 0; i < report_count; i++)
    if (reports[i] != &notes_report && (!reports[i]->stored_as || reports[i] == &top_down_report))
      request_each_key(&answers, reports[i]);
  for (size_t i = 0; i < diff_subject_count; i++) request_each_key(&answers, diff_subjects[i].report);
  return answers;
}

void part_encode(buffer *out, struct trace *trace) {
  proto_put_bytes(out, PART_NAME, trace_span(trace, trace->name));
  for (const struct summary_condition *each = summary_conditions; each->name; each++)
    proto_put_bytes(out, each->holds(trace) ? PART_CONDITION_MET : PART_CONDITION_UNMET, span_of(each->name));
  notes_report.add_notes(trace);
  answer_list answers = request_everything();
  ARRAY_EACH (answer, answers) {
    answer->report->fold(&answer->partial, trace, answer->key);
    size_t start = proto_open(out, PART_SECTION);
    section_encode(out, answer);
    proto_close(out, start);
    partial_free(&answer->partial);
    partial_open(&answer->partial, &answer->report->shape);
  }
  answers_free(&answers);
  ARRAY_EACH (note, trace->notes) note_encode(out, PART_NOTE, note);
}

// PART_CONDITION_MET, PART_CONDITION_UNMET, or 0 when the part does not say.
static uint32_t judge(struct span part, const struct answer *answer) {
  if (!answer->applies) return PART_CONDITION_MET;
  const struct summary_condition *condition = summary_conditions;
  while (condition->name && condition->holds != answer->applies) condition++;
  struct proto_field field;
  for (struct cursor message = proto_message(part); condition->name && proto_next(&message, &field);)
    if ((field.number == PART_CONDITION_MET || field.number == PART_CONDITION_UNMET) &&
        span_is(field.bytes, condition->name))
      return field.number;
  return 0;
}

static enum section_result fill(struct span part, const char *name, struct answer *answer) {
  uint32_t verdict = judge(part, answer);
  if (verdict == PART_CONDITION_UNMET) return SECTION_READ;
  struct span stored_name = SPAN("");
  struct proto_field field;
  for (struct cursor message = proto_message(part); verdict && proto_next(&message, &field);) {
    if (field.number == PART_NAME) stored_name = field.bytes;
    if (field.number == PART_SECTION && section_matches(field.bytes, answer))
      return section_decode(field.bytes, answer, name ? span_of(name) : stored_name);
  }
  return SECTION_ABSENT;
}

static bool read_notes(struct span part, const struct part_reading *reading) {
  AUTO(notes_free) note_list notes = {0};
  struct proto_field field;
  struct cursor message = proto_message(part);
  bool ok = true;
  while (ok && proto_next(&message, &field))
    ok = field.number != PART_NOTE || note_decode(field.bytes, reading->needs, &notes);
  notes_merge(reading->notes, &notes);
  return ok && !message.failed;
}

static bool fail_absent(const char *path, const struct answer *answer, struct error *error) {
  const char *key = answer->report->keys[answer->key];
  error_set(error, "%s: another release of Sonde made this summary, without this one's report '%s'%s%s", path,
            answer->report->name, key ? " by " : "", key ? key : "");
  return FAIL_FIX(error, "choose other reports with -r, or run the same sonde summarize again");
}

bool part_read(const char *path, const struct part_reading *reading, answer_list *answers,
               struct error *error) {
  AUTO_BUFFER part = {0};
  if (!sealed_read(path, &part, error)) return false;
  if (!read_notes(buffer_span(&part), reading)) return sealed_fail_damaged(path, error);
  ARRAY_EACH (answer, *answers) {
    if (answer->report->fold_notes) {
      answer->report->fold_notes(&answer->partial, span_of(reading->name), reading->notes);
      continue;
    }
    enum section_result result = fill(buffer_span(&part), reading->name, answer);
    if (result == SECTION_DAMAGED) return sealed_fail_damaged(path, error);
    if (result == SECTION_ABSENT && (answer->report->may_be_absent || answer->is_tentative) &&
        !reading->wants_all)
      continue;
    if (result != SECTION_READ) return fail_absent(path, answer, error);
  }
  return true;
}

bool part_is_complete(const char *path, note_list *notes) {
  AUTO(answers_free) answer_list answers = request_everything();
  AUTO(notes_free) note_list stored = {0};
  struct error ignored;
  bool ok = part_read(path, &(struct part_reading){NULL, NEED_EVERYTHING, &stored, true}, &answers, &ignored);
  if (ok) notes_merge(notes, &stored);
  return ok;
}
