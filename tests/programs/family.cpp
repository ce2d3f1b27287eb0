// A parent, a forked child and a named thread, each busy for the given milliseconds of processor time.
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <thread>

namespace family {

template <typename Number> struct Worker {
  volatile Number total = 0;

  __attribute__((noinline)) void step() {
    for (volatile int i = 0; i < 300000; i = i + 1) total = total + Number(1);
  }

  __attribute__((noinline)) void run(long milliseconds) {
    for (timespec used{}; used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds;) {
      step();
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
  }
};

} // namespace family

int main(int count, char **arguments) {
  long milliseconds = count > 1 ? std::atol(arguments[1]) : 100;
  if (fork() == 0) {
    prctl(PR_SET_NAME, "child");
    family::Worker<double>().run(milliseconds);
    return 0;
  }
  std::thread helper([=] {
    pthread_setname_np(pthread_self(), "helper");
    family::Worker<long>().run(milliseconds / 4);
  });
  family::Worker<int>().run(milliseconds / 4);
  helper.join();
  wait(nullptr);
}
