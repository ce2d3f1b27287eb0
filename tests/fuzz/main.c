// The table of targets, and libFuzzer's entry points. $SONDE_FUZZ_TARGET names the target; without it, the
// program lists them.
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "fuzz.h"
#include "read/reader.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Besides one for each reader.
static const struct target {
  const char *name;
  void (*run)(struct span bytes);
} targets[] = {{"json", fuzz_json},       {"protobuf", fuzz_protobuf},
               {"archive", fuzz_archive}, {"manifest", fuzz_manifest},
               {"journal", fuzz_journal}, {"summary", fuzz_summary},
               {"elf", fuzz_elf}};

static struct target chosen;

static void fuzz_reader(struct span bytes) {
  if (unpack_files(bytes, "in", "input"))
    run_commands("in", NULL, bytes);
  else
    run_commands("in/input", chosen.name, bytes);
}

// Through the sanitizers, since libFuzzer is told to discard standard error.
void fuzz_fail(const char *condition, const char *file, int line) {
  __sanitizer_report_error_summary(memory_format("%s:%d: required: %s", file, line, condition));
  abort();
}

// libFuzzer's own limit is of wall time, which on a busy machine is more than it gets. SIGUSR1 ends it in
// good order.
static void limit_cpu(const char *given) {
  int64_t seconds;
  if (!span_to_int(span_of(given), &seconds)) return;
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
  REQUIRE(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
          timer_settime(timer, 0, &(struct itimerspec){.it_value = {seconds}}, NULL) == 0);
}

int LLVMFuzzerInitialize(int *count, char ***words) {
  (void)count, (void)words;
  const char *name = getenv("SONDE_FUZZ_TARGET");
  if (!name) {
    for (size_t i = 0; i < reader_count; i++) puts(readers[i]->name);
    for (size_t i = 0; i < COUNT_OF(targets); i++) puts(targets[i].name);
    exit(0);
  }
  if (reader_named(name)) chosen = (struct target){name, fuzz_reader};
  for (size_t i = 0; i < COUNT_OF(targets); i++)
    if (strcmp(targets[i].name, name) == 0) chosen = targets[i];
  REQUIRE(chosen.run);
  sandbox_open();
  limit_cpu(getenv("SONDE_FUZZ_SECONDS"));
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sandbox_enter();
  chosen.run((struct span){(const char *)data, size});
  sandbox_leave();
  return 0;
}
