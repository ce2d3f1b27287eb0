// Stands in for librocsparse: it names, flushes and finishes a report as a build with BUILD_MEMSTAT does.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void stand_in_use_block(void);

#ifndef WITH_MEMSTAT
void stand_in_use_block(void) {}
#else
void rocsparse_memstat_report(const char *name);

static const char *report = "rocsparse_memstat.json";
static int operations, flushed;

void rocsparse_memstat_report(const char *name) { report = name; }

static FILE *flush(void) {
  FILE *file = fopen(report, flushed ? "a" : "w");
  if (!flushed)
    fputs("{ \n\"legend\": [ \"index\", \"time\", \"nbytes_device\", \"nbytes_host\", \"nbytes_managed\", "
          "\"mode\", \"op\", \"nbytes\",  \"tag\" ],\n\"results\": [ \n",
          file);
  for (; flushed < operations; flushed++)
    fprintf(
        file,
        "%s {   \"index\": \"%d\",  \"time\": \"%d\", \"nbytes_device\" : \"%d\", \"nbytes_host\" : \"0\", "
        "\"nbytes_managed\" : \"0\",   \"mode\": \"device\",   \"op\"  : \"%s\",   \"nbytes\" : \"64\",    "
        "\"tag\": \"library/src/handle.cpp 72\" }",
        flushed ? ",\n" : "", flushed + 1, flushed, flushed % 2 ? 0 : 64, flushed % 2 ? "free" : "malloc");
  return file;
}

void stand_in_use_block(void) {
  const char *wanted = getenv("ROCSPARSE_MEMSTAT");
  if (wanted && strcmp(wanted, "1") == 0 && (operations += 2) % 128 == 0) fclose(flush());
}

__attribute__((destructor)) static void finish(void) {
  if (!operations) return;
  FILE *file = flush();
  fputs("], \n\"leaks\": []}\n", file);
  fclose(file);
}
#endif
