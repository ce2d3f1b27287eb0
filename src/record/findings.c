#include "record/findings.h"

extern const char embedded_findings_sh[];

void findings_add(findings *list, const char *topic, char *text, const char *fix) {
  ARRAY_PUSH(*list,
             (struct finding){memory_copy_text(topic), text, fix && *fix ? memory_copy_text(fix) : NULL});
}

bool findings_add_failure(findings *list, const struct device *device, const char *topic,
                          const struct error *error) {
  if (device_is_lost(device)) return false;
  findings_add(list, topic, memory_copy_text(error->message), error->fix);
  return true;
}

bool findings_ask(findings *list, struct device *device, const char *library, const char *const *words,
                  struct error *error) {
  AUTO_FREE char *script = memory_format("%s\n%s", embedded_findings_sh, library);
  AUTO_BUFFER output = {0};
  if (!device_call(device, script, words, &output, error)) return false;
  for (struct span lines = buffer_span(&output); lines.size;) {
    struct span line = span_take_until(&lines, '\n');
    if (!span_take_prefix(&line, "finding\t")) continue;
    AUTO_FREE char *topic = span_copy(span_take_until(&line, '\t'));
    char *text = span_copy(span_take_until(&line, '\t'));
    AUTO_FREE char *fix = span_copy(line);
    findings_add(list, topic, text, fix);
  }
  return true;
}

void findings_free(findings *list) {
  ARRAY_EACH (finding, *list) {
    free(finding->topic);
    free(finding->text);
    free(finding->fix);
  }
  ARRAY_FREE(*list);
}
