#include "report/summary/findings.h"

#include <stdarg.h>
#include <stdio.h>

buffer *finding_list_add(finding_list *findings, const char *code) {
  ARRAY_PUSH(*findings, (struct summary_finding){code});
  return &ARRAY_LAST(*findings).text;
}

buffer *finding_list_add_alarm(finding_list *findings, const char *code, double cost) {
  ARRAY_PUSH(*findings, (struct summary_finding){code, true, cost});
  return &ARRAY_LAST(*findings).text;
}

void finding_list_point_to(finding_list *findings, const char *format, ...) {
  char words[128]; // flags and numbers, never a name
  va_list values;
  va_start(values, format);
  vsnprintf(words, sizeof words, format, values);
  va_end(values);
  char *rest;
  for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
    text_list_add(&ARRAY_LAST(*findings).arguments, word);
}

static bool comes_before(const struct summary_finding *a, const struct summary_finding *b) {
  return a->alarm && (!b->alarm || a->cost > b->cost);
}

void finding_list_sort(finding_list *findings) {
  for (size_t i = 1; i < findings->count; i++) {
    struct summary_finding moving = findings->items[i];
    size_t place = i;
    for (; place && comes_before(&moving, &findings->items[place - 1]); place--)
      findings->items[place] = findings->items[place - 1];
    findings->items[place] = moving;
  }
}

void finding_list_free(finding_list *findings) {
  ARRAY_EACH (finding, *findings) {
    buffer_free(&finding->text);
    buffer_free(&finding->picture);
    buffer_free(&finding->command);
    text_list_free(&finding->arguments);
    text_list_free(&finding->what_if);
  }
  ARRAY_FREE(*findings);
}
