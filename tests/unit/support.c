// The main function of every unit test program. An argument, such as 'cut_*', picks tests by name.
#include "support.h"

static ARRAY(struct CMUnitTest) tests;
static uint64_t random_state;

// SplitMix64.
uint64_t random_bits(void) {
  uint64_t bits = random_state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

static int begin_test(void **state) {
  char *folder;
  struct error error;
  random_state = 0;
  if (!scratch_folder(&folder, &error)) return -1;
  *state = folder;
  return chdir(folder);
}

static int end_test(void **state) {
  scratch_remove(*state);
  free(*state);
  return chdir("/");
}

void add_test(const char *name, CMUnitTestFunction function) {
  ARRAY_PUSH(tests, (struct CMUnitTest){name, function, begin_test, end_test});
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  return !tests.count ||
         _cmocka_run_group_tests(path_name(arguments[0]), tests.items, tests.count, NULL, NULL);
}
