#include "device/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/system.h"
#include "base/units.h"
#include "device/children.h"

enum { NO_INPUT = -1, NOT_RUN = 127, SIGNALLED = 128 };

// How a child that is out of the terminal's reach is connected.
struct detachment {
  struct process_pipes pipes;
  bool ends_with_parent;
};

static char *search_path(const char *name) {
  const char *folders = getenv("PATH");
  for (struct span rest = span_of(folders ? folders : "/usr/bin:/bin"); rest.size;) {
    struct span folder = span_take_until(&rest, ':');
    char *path = memory_format("%.*s/%s", SPAN_FORMAT(folder.size ? folder : SPAN(".")), name);
    if (path_is_file(path) && access(path, X_OK) == 0) return path;
    free(path);
  }
  return NULL;
}

bool process_is_installed(const char *name) {
  AUTO_FREE char *path = search_path(name);
  return path;
}

// Done before the pause, so that a typing mistake shows at once and a profile does not begin with the search.
static bool find_program(const char *name, char **path, struct error *error) {
  bool has_folder = strchr(name, '/');
  *path = has_folder ? memory_copy_text(name) : search_path(name);
  if (*path) return true;
  error_set(error, "%s: command not found", name);
  if (path_is_file(name)) return FAIL_FIX(error, "write ./%s for the file in this folder", name);
  return FAIL_FIX(error, "check its spelling, or give its path");
}

static sigset_t inherited_ignored, inherited_blocked;

void process_note_inheritance(void) {
  sigprocmask(SIG_SETMASK, NULL, &inherited_blocked);
  struct sigaction action;
  for (int number = 1; number < NSIG; number++)
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
      sigaddset(&inherited_ignored, number);
}

bool process_inherits_ignoring(int number) { return sigismember(&inherited_ignored, number) == 1; }

static void reset_signals(bool as_inherited) {
  for (int number = 1; number < NSIG; number++) {
    // Ignoring a signal also discards one that arrived since the fork.
    signal(number, SIG_IGN);
    if (!as_inherited || !process_inherits_ignoring(number)) signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, as_inherited ? &inherited_blocked : &none, NULL);
}

static void detach(const struct detachment *detachment) {
  const struct process_pipes *pipes = &detachment->pipes;
  setsid();
  if (detachment->ends_with_parent) prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(pipes->input == NO_INPUT ? open("/dev/null", O_RDONLY) : pipes->input, STDIN_FILENO);
  dup2(pipes->output, STDOUT_FILENO);
  dup2(pipes->errors, STDERR_FILENO);
  descriptors_close_from(STDERR_FILENO + 1, true);
}

// A paused child would otherwise keep other threads' pipes and locks open until it runs its program.
static void close_private_descriptors(int kept) {
  enum { SEARCHED = 1024 };
  for (int descriptor = STDERR_FILENO + 1; descriptor < SEARCHED; descriptor++)
    if (descriptor != kept && fcntl(descriptor, F_GETFD) == FD_CLOEXEC) close(descriptor);
}

// One byte on the gate releases the child. It answers with errno, or by closing the gate in exec.
static _Noreturn void run_child(const char *program, char *const *words, char *const *environment, int gate,
                                const struct detachment *detachment) {
  if (detachment) detach(detachment);
  close_private_descriptors(gate);
  reset_signals(!detachment);
  char go;
  if (read(gate, &go, 1) == 1) {
    execvpe(program, words, environment);
    int code = errno;
    send(gate, &code, sizeof code, MSG_NOSIGNAL);
  }
  _exit(NOT_RUN);
}

static bool is_set_in(const text_list *settings, const char *variable) {
  ARRAY_EACH (setting, *settings)
    if (strncmp(*setting, variable, strcspn(variable, "=") + 1) == 0) return true;
  return false;
}

// The strings stay their owners'.
static char **environment_with(const text_list *settings) {
  ARRAY(char *) all = {0};
  for (char **variable = environ; *variable; variable++)
    if (!settings || !is_set_in(settings, *variable)) ARRAY_PUSH(all, *variable);
  if (settings) ARRAY_APPEND(all, settings->items, settings->count);
  ARRAY_PUSH(all, NULL);
  return all.items;
}

static bool start(struct process *process, char *const *words, const text_list *settings,
                  const struct detachment *detachment, struct error *error) {
  *process = (struct process){0};
  AUTO_FREE char *program = NULL;
  int gate[2];
  if (!find_program(words[0], &program, error)) return false;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0)
    return FAIL_SYSTEM(error, "%s: cannot start it", words[0]);
  AUTO_FREE char **environment = environment_with(settings);
  pid_t pid = children_fork();
  if (pid == 0) {
    close(gate[0]);
    run_child(program, words, environment, gate[1], detachment);
  }
  if (pid < 0) error_set_system(error, "%s: cannot start it", words[0]);
  close(gate[1]);
  if (pid < 0)
    close(gate[0]);
  else
    *process = (struct process){pid, PROCESS_PAUSED, .gate = gate[0], .program = memory_copy_text(words[0])};
  return pid > 0;
}

bool process_start_paused(struct process *process, char *const *words, const text_list *environment,
                          struct error *error) {
  return start(process, words, environment, NULL, error);
}

static void close_gate(struct process *process) {
  if (process->state != PROCESS_PAUSED) return;
  close(process->gate);
  free(process->program);
  process->program = NULL;
  process->state = PROCESS_RUNNING;
}

static bool reap(struct process *process, int options) {
  int status = 0;
  pid_t reaped;
  while ((reaped = waitpid(process->pid, &status, options)) < 0 && errno == EINTR) {
  }
  if (!reaped) return false;
  children_forget(process->pid);
  close_gate(process);
  process->state = PROCESS_ENDED;
  process->status = WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
  return true;
}

bool process_release(struct process *process, struct error *error) {
  int code = 0;
  if (send(process->gate, "", 1, MSG_NOSIGNAL) != 1) code = ESRCH;
  while (!code && recv(process->gate, &code, sizeof code, MSG_WAITALL) < 0 && errno == EINTR) {
  }
  errno = code;
  if (code) error_set_system(error, "%s: cannot run it", process->program);
  close_gate(process);
  if (code) reap(process, 0);
  return !code;
}

bool process_has_ended(struct process *process) {
  return process->state == PROCESS_ENDED || (process->state != PROCESS_ABSENT && reap(process, WNOHANG));
}

void process_end(struct process *process, int64_t grace) {
  if (process->state == PROCESS_ABSENT || process_has_ended(process)) return;
  // Until it is reaped, the pid cannot be anyone else's.
  kill(process->pid, SIGTERM);
  kill(process->pid, SIGCONT);
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + grace; time_now(CLOCK_MONOTONIC) < deadline;) {
    if (process_has_ended(process)) return;
    time_sleep(5 * MILLISECOND);
  }
  kill(process->pid, SIGKILL);
  reap(process, 0);
}

// False when the deadline comes before the end of the output.
static bool collect(int descriptor, int64_t deadline, buffer *output) {
  enum { STEP = 16 << 10 };
  for (int64_t left; (left = deadline - time_now(CLOCK_MONOTONIC)) > 0;) {
    struct pollfd watched = {descriptor, POLLIN};
    if (poll(&watched, 1, (int)(MIN(left, SECOND) / MILLISECOND) + 1) <= 0) continue;
    ssize_t got = read(descriptor, buffer_room(output, STEP), STEP);
    if (got == 0) return true;
    output->count += (size_t)MAX(got, 0);
  }
  return false;
}

bool process_run(char *const *words, int64_t timeout, buffer *output, int *status, struct error *error) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return FAIL_SYSTEM(error, "%s: cannot start it", words[0]);
  struct process process;
  const struct detachment detachment = {{NO_INPUT, ends[1], ends[1]}};
  bool ok = start(&process, words, NULL, &detachment, error) && process_release(&process, error);
  close(ends[1]);
  if (ok && !collect(ends[0], time_now(CLOCK_MONOTONIC) + timeout, output)) {
    kill(-process.pid, SIGKILL); // the group that it leads
    ok = FAIL(error, "%s did not finish within %s", words[0], format_duration(timeout).text);
  }
  close(ends[0]);
  if (process.state == PROCESS_RUNNING) reap(&process, 0);
  *status = process.status;
  return ok;
}

static bool open_pipe(int *reading, int *writing) {
  enum { CAPACITY = 1 << 20 };
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  fcntl(ends[0], F_SETPIPE_SZ, CAPACITY); // only for speed
  *reading = ends[0], *writing = ends[1];
  return true;
}

void process_pipes_close(struct process_pipes *pipes) {
  const int descriptors[] = {pipes->input, pipes->output, pipes->errors};
  for (size_t i = 0; i < COUNT_OF(descriptors); i++)
    if (descriptors[i] >= 0) close(descriptors[i]);
  *pipes = (struct process_pipes){-1, -1, -1};
}

bool process_start_piped(struct process *process, char *const *words, struct process_pipes *ours,
                         struct error *error) {
  struct detachment detachment = {{-1, -1, -1}, .ends_with_parent = true};
  struct process_pipes *theirs = &detachment.pipes;
  *ours = *theirs;
  bool ok = (open_pipe(&theirs->input, &ours->input) && open_pipe(&ours->output, &theirs->output) &&
             open_pipe(&ours->errors, &theirs->errors) && fcntl(ours->input, F_SETFL, O_NONBLOCK) == 0) ||
            FAIL_SYSTEM(error, "%s: cannot start it", words[0]);
  ok = ok && start(process, words, NULL, &detachment, error) && process_release(process, error);
  process_pipes_close(theirs);
  if (!ok) process_pipes_close(ours);
  return ok;
}
