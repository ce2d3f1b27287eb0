// What a summary says, as data: the terminal, JSON and pages each show it in their own way.
#pragma once

#include "base/buffer.h"

struct summary_finding {
  const char *code;    // for programs, and kept for good
  bool alarm;          // something is wrong. Other findings only describe
  double cost;         // orders the alarms: about the share of the time at stake
  bool is_closing;     // people see it after the tables. These come last
  buffer text;         // whole sentences
  buffer picture;      // lines of characters that go under them, or nothing
  text_list arguments; // of `sonde report`, to show more. None where the summary's own tables do
  text_list what_if;   // or those of `sonde what-if`
  buffer command;      // those with the inputs and selection, for a shell. Filled by whoever knows them
};

typedef ARRAY(struct summary_finding) finding_list;

// Both return the new finding's text, to be written before the next is added.
buffer *finding_list_add(finding_list *findings, const char *code);
buffer *finding_list_add_alarm(finding_list *findings, const char *code, double cost);
// Gives the last finding further arguments, with a space between each two.
void finding_list_point_to(finding_list *findings, const char *format, ...) PRINTF_LIKE(2);
// Alarms come first, the costliest leading. The rest keep their order.
void finding_list_sort(finding_list *findings);
void finding_list_free(finding_list *findings);

// Appends a name as a sentence should show it.
typedef void name_shortener(buffer *out, struct span name);
