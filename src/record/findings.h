// What `sonde doctor` learns about a device. A zeroed list is empty.
#pragma once

#include "device/device.h"

struct finding {
  char *topic, *text;
  char *fix; // NULL when all is well
};

typedef ARRAY(struct finding) findings;

// Takes over `text`. `fix` may be NULL.
void findings_add(findings *list, const char *topic, char *text, const char *fix);
// Adds a failure as a problem, unless it comes from losing the device.
bool findings_add_failure(findings *list, const struct device *device, const char *topic,
                          const struct error *error);
// Calls a function of findings.sh or of `library`, and adds what it reports with `finding`.
bool findings_ask(findings *list, struct device *device, const char *library, const char *const *words,
                  struct error *error);
void findings_free(findings *list);
