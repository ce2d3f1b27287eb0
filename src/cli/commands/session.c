// sonde session: loads its inputs once, and then runs commands on them for the Python package.
//
// Standard input is a socket that keeps messages apart. A request is a command's words, each ended by a NUL,
// with descriptors for its output and its errors. The reply is its exit status as one byte, and the first
// reply is that of loading. A message with no descriptors ends any command that runs, and is answered with
// CANCELLED.
//
// Each command runs in a forked copy. So it is the ordinary code, free to change the traces or to crash.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/scratch.h"
#include "cli/dispatch.h"
#include "cli/inputs.h"
#include "write/messages.h"

enum { REQUEST_LIMIT = 1 << 20, SIGNALLED = 128, CANCELLED = 255 };

struct request {
  buffer words;
  int outputs[2];
};

static void request_free(struct request *request) { buffer_free(&request->words); }

static bool reply(int status) { return send(STDIN_FILENO, &(uint8_t){(uint8_t)status}, 1, 0) == 1; }

// False at the end of the input.
static bool receive(struct request *request) {
  for (;;) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof request->outputs)];
    request->words.count = 0;
    struct iovec room = {buffer_room(&request->words, REQUEST_LIMIT), REQUEST_LIMIT};
    struct msghdr message = {
        .msg_iov = &room, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    ssize_t size = recvmsg(STDIN_FILENO, &message, MSG_CMSG_CLOEXEC);
    if (size == 0 || (size < 0 && errno != EINTR)) return false;
    if (size < 0) continue;
    const struct cmsghdr *passed = CMSG_FIRSTHDR(&message);
    if (!passed || passed->cmsg_len != CMSG_LEN(sizeof request->outputs)) {
      reply(CANCELLED);
      continue;
    }
    memcpy(request->outputs, CMSG_DATA(passed), sizeof request->outputs);
    request->words.count = (size_t)size;
    return true;
  }
}

static int run_in_child(const struct request *request) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  scratch_forget_all();
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
  dup2(request->outputs[0], STDOUT_FILENO);
  dup2(request->outputs[1], STDERR_FILENO);
  AUTO(text_list_free) text_list words = {0};
  for (struct span rest = buffer_span(&request->words); rest.size;)
    ARRAY_PUSH(words, span_copy(span_take_until(&rest, '\0')));
  ARRAY_PUSH(words, NULL);
  return command_run(words.items);
}

// `life` is a pipe that the child holds open.
static int await_child(pid_t child, int life) {
  struct pollfd watched[] = {{life, POLLIN}, {STDIN_FILENO, POLLIN}};
  while (poll(watched, COUNT_OF(watched), -1) < 0 && errno == EINTR) {
  }
  if (!watched[0].revents) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

static int fail_to_start(const struct request *request) {
  struct error error;
  error_set_system(&error, "cannot start a process");
  dup2(request->outputs[1], STDERR_FILENO);
  return print_error(EXIT_FILE, &error);
}

// It returns in each child too, with that command's status.
static int serve(void) {
  AUTO(request_free) struct request request = {0};
  for (int status = EXIT_DONE; reply(status) && receive(&request);) {
    int life[2] = {-1, -1};
    pid_t child = pipe2(life, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) return run_in_child(&request);
    status = child < 0 ? fail_to_start(&request) : EXIT_DONE;
    close(life[1]);
    if (child > 0) status = await_child(child, life[0]);
    close(life[0]);
    close(request.outputs[0]);
    close(request.outputs[1]);
  }
  return EXIT_DONE;
}

static bool has_socket(void) {
  int type = 0;
  getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  return type == SOCK_SEQPACKET;
}

static int load_and_serve(struct command_inputs *inputs, char *const *paths) {
  struct error error;
  if (!load_ahead(&inputs->loader, &error)) return print_error(EXIT_FILE, &error);
  for (size_t i = 0; i < inputs->loader.list.inputs.count; i++)
    inputs->warnings +=
        print_warnings(inputs->loader.list.inputs.items[i].name, &inputs->loader.ahead[i].notes);
  if (inputs->settings.strict && inputs->warnings) return EXIT_GATE_FAILED;
  command_inputs_offer(inputs, paths);
  return serve();
}

static int run(const struct arguments *arguments) {
  if (!has_socket())
    return print_misuse("sonde session takes its requests from the Python package",
                        "use sonde.open() in Python");
  struct command_inputs inputs;
  int status =
      command_inputs_open(&inputs, arguments, arguments->operands.items, arguments->operands.count, true);
  if (status == EXIT_DONE) status = load_and_serve(&inputs, arguments->operands.items);
  return command_inputs_close(&inputs, status);
}

const struct command session_command = {
    .name = "session",
    .summary = "serve the Python package, which starts it",
    .operands = "INPUT...",
    .description = "",
    .examples = "",
    .add_groups = add_reading_groups,
    .run = run,
};
