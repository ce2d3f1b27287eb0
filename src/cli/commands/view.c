// sonde view
#include <limits.h>
#include <pwd.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/interruption.h"
#include "view/browser.h"
#include "view/server.h"
#include "write/messages.h"

struct view_request {
  int64_t port;
  bool no_open;
  text_list source_folders;
};

static const struct option options[] = {
    {"port", 0, "N", "the port to listen on, at 127.0.0.1 (default: any that is free)",
     BIND_INTEGER(struct view_request, port, 0, UINT16_MAX)},
    {"no-open", 0, NULL, "only print the address", BIND(struct view_request, no_open)},
    {"source-dir", 0, "DIR", "look for source files under this folder first; may be repeated",
     BIND(struct view_request, source_folders)},
};
static const struct option_group view_options = OPTION_GROUP("Options", options);

static void print_forwarding(unsigned port) {
  char host[HOST_NAME_MAX + 1] = "HOST";
  gethostname(host, sizeof host - 1);
  const struct passwd *user = getpwuid(getuid());
  print_status("to open it from another machine, first run there: ssh -N -L %u:127.0.0.1:%u %s%s%s", port,
               port, user ? user->pw_name : "", user ? "@" : "", host);
}

static bool announce(const struct server *server, bool may_open, struct error *error) {
  AUTO_FREE char *address = server_address(server), *line = memory_format("%s\n", address);
  if (!descriptor_write_all(STDOUT_FILENO, span_of(line)))
    return FAIL_SYSTEM(error, "cannot print the address");
  struct error failure;
  bool tries = may_open && browser_is_at_hand(), opened = tries && browser_open(address, &failure);
  if (tries && !opened) print_status("%s", failure.message);
  if (!opened) print_forwarding(server->port);
  print_status("serving until Ctrl-C");
  return true;
}

// The address comes first, so that the browser starts and loads the page while the index is built.
static bool serve(struct server *server, const struct timeline *timeline, unsigned threads,
                  const struct view_request *request, struct error *error) {
  interruption_expect();
  if (!announce(server, !request->no_open, error)) return false;
  struct site *site = site_open(timeline, &request->source_folders, threads);
  bool ok = server_serve(server, site, error);
  if (ok) site_prepare(site);
  if (ok) interruption_wait();
  server_close(server);
  site_close(site);
  return ok;
}

// The port is taken before the inputs are read, which can be long.
static int load_and_serve(struct command_inputs *inputs, const struct view_request *request) {
  struct error error;
  struct server server;
  AUTO(timeline_free) struct timeline timeline = {0};
  bool ok = server_bind(&server, (unsigned)request->port, &error) &&
            command_inputs_merge(inputs, NEED_EVERYTHING, &timeline, &error) &&
            serve(&server, &timeline, inputs->settings.load.reading.threads, request, &error);
  server_close(&server);
  return ok ? EXIT_DONE : print_error(EXIT_FILE, &error);
}

static int run(const struct arguments *arguments) {
  struct error error;
  struct view_request request = {0};
  struct command_inputs inputs = {0};
  int status = options_take(&view_options, arguments, &request, &error)
                   ? command_inputs_open(&inputs, arguments, arguments->operands.items,
                                         arguments->operands.count, false)
                   : print_error(EXIT_USAGE, &error);
  if (status == EXIT_DONE) status = load_and_serve(&inputs, &request);
  options_free(&view_options, &request);
  return command_inputs_close(&inputs, status);
}

const struct command view_command = {
    .name = "view",
    .summary = "show a profile in the browser, whatever its size",
    .operands = "INPUT...",
    .description =
        "Serves the page to this machine alone, until Ctrl-C. For a page in one file, use sonde convert.\n",
    .examples = "sonde view run\n"
                "sonde view ranks/ --step 3\n"
                "sonde view --no-open --port 8400 trace.json.gz\n",
    .groups = {&view_options},
    .add_groups = add_reading_groups,
    .run = run,
};
