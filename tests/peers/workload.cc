// Two processes and a thread, with recursion, templates and system calls in their stacks.
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace work {
template <typename T> void spin(T rounds) {
  for (volatile T i = 0; i < rounds; i = i + 1) continue;
}

void descend(int depth) {
  if (depth) descend(depth - 1);
  spin(5000000);
}

void call_kernel() {
  for (int i = 0; i < 200000; i++) getppid();
}
} // namespace work

int main() {
  if (fork() == 0) {
    work::spin(30000000L);
    return 0;
  }
  std::thread other(work::call_kernel);
  work::descend(6);
  other.join();
  wait(nullptr);
}
