// The commands that a summary offers for seeing more.
#pragma once

#include "base/options.h"
#include "load/inputs.h"
#include "report/summary/findings.h"

// Gives each finding that has arguments a command which reads the same inputs in the same way.
void follow_up_findings(finding_list *findings, const struct arguments *arguments,
                        const struct input_list *list);
// The words that a summary keeps for this, each ended by a NUL.
void follow_up_remember(const struct arguments *arguments, buffer *flags, buffer *inputs);
// Completes the command of a closing finding, which records again. `recorded` is NULL where it is not known.
void follow_up_recording(finding_list *findings, char *const *recorded);
