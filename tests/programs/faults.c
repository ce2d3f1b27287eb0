// Makes page faults in one function until a file appears, and then writes there how many it made.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline)) static void touch(volatile char *page) { *page = 1; }

int main(int count, char **words) {
  if (count != 2) return 2;
  unsigned made = 0;
  for (; access(words[1], F_OK) != 0; made++) {
    char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    touch(page);
    munmap(page, 1);
    usleep(2000);
  }
  FILE *result = fopen(words[1], "w");
  fprintf(result, "%u\n", made);
  fclose(result);
  return pause();
}
