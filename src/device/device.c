#include "device/device.h"

#include "base/numbers.h"
#include "base/units.h"
#include "device/quote.h"

#define HURRIED_PATIENCE (5 * SECOND)
#define LONGEST_PAUSE (2 * SECOND)

extern const char embedded_device_sh[], embedded_values_sh[], embedded_journal_sh[], embedded_app_sh[],
    embedded_outputs_sh[], embedded_pid_files_sh[], embedded_family_sh[], embedded_relay_sh[];

const struct transport *const transports[] = {&local_transport, &ssh_transport, &adb_transport};
const size_t transport_count = COUNT_OF(transports);

const struct transport *transport_for(const char *address) {
  for (size_t i = 0; i < transport_count; i++)
    if (transports[i]->accepts(address)) return transports[i];
  return NULL;
}

static void set_fact(char **fact, struct span *lines) {
  free(*fact);
  *fact = span_copy(span_trim(span_take_until(lines, '\n')));
}

static bool describe(struct device *device, struct error *error) {
  AUTO_BUFFER script = {0}, output = {0};
  buffer_format(&script, "%s\ndevice_describe", embedded_device_sh);
  if (device->folder) quote_word(&script, device->folder);
  int status;
  if (!device->transport->run(device, buffer_text(&script), DEVICE_CALL_TIMEOUT, &output, &status, error))
    return false;
  struct span lines = buffer_span(&output);
  if (status != 0) return FAIL(error, "%.*s", SPAN_FORMAT(span_trim(lines)));
  bool holds_run = span_is(span_take_until(&lines, '\n'), "holds");
  struct span identity = span_take_until(&lines, '\n');
  if (device->identity && !holds_run && !span_is(identity, device->identity)) {
    device->unreachable = true;
    error_set(error, "another device now answers at this address");
    return FAIL_FIX(error, "connect the first one again, and run sonde restore");
  }
  AUTO_FREE char *boot_before = device->boot;
  device->boot = NULL;
  free(device->identity);
  device->identity = span_copy(identity);
  char **facts[] = {&device->model,        &device->system, &device->kernel,
                    &device->architecture, &device->boot,   &device->root};
  for (size_t i = 0; i < COUNT_OF(facts); i++) set_fact(facts[i], &lines);
  device->is_android = span_starts_with(span_of(device->system), "Android");
  device->rebooted |= boot_before && strcmp(boot_before, device->boot) != 0;
  return true;
}

bool device_open(struct device *device, const char *address, const char *ssh_config, struct error *error) {
  *device = (struct device){transport_for(address), address, ssh_config};
  return (device->transport->connect(device, error) && describe(device, error)) ||
         FAIL_IN(error, "%s", address);
}

void device_close(struct device *device) {
  if (device->transport && device->transport->disconnect) device->transport->disconnect(device);
  char *texts[] = {device->name,   device->resolved_address, device->model,
                   device->system, device->kernel,           device->architecture,
                   device->boot,   device->identity,         device->root,
                   device->folder};
  for (size_t i = 0; i < COUNT_OF(texts); i++) free(texts[i]);
  device->transport = NULL;
  device->address = NULL;
}

static bool is_present(const struct device *device, struct error *error) {
  if (device->unreachable) return FAIL(error, "the link to %s is lost", device->address);
  return !device->rebooted || FAIL(error, "%s has rebooted", device->address);
}

// One operation's attempts. The clock starts at its first failure.
struct attempts {
  int64_t deadline;
  int64_t pause;
};

static bool wait_to_retry(struct device *device, struct attempts *attempts) {
  for (int64_t until = time_now(CLOCK_MONOTONIC) + attempts->pause;; time_sleep(20 * MILLISECOND)) {
    int64_t now = time_now(CLOCK_MONOTONIC);
    if (device->is_hurried && device->is_hurried())
      attempts->deadline = MIN(attempts->deadline, now + HURRIED_PATIENCE);
    if (now >= attempts->deadline) return false;
    if (now >= until) break;
  }
  attempts->pause = MIN(2 * attempts->pause + 50 * MILLISECOND, LONGEST_PAUSE);
  return true;
}

// After a failure: whether the link was at fault and is back, so that the operation is worth repeating.
static bool recover(struct device *device, struct attempts *attempts, struct error *error) {
  if (!device->link_lost) return false;
  if (!attempts->deadline) attempts->deadline = saturating_add(time_now(CLOCK_MONOTONIC), device->patience);
  if (device->tell && device->patience)
    device->tell("%s: %s; trying again for up to %s", device->address, error->message,
                 format_duration(device->patience).text);
  while (!device->unreachable && wait_to_retry(device, attempts)) {
    if (!device->transport->connect(device, error) || !describe(device, error)) continue;
    if (device->tell) device->tell("%s: connected again", device->address);
    return is_present(device, error);
  }
  device->unreachable = true;
  return false;
}

void device_add_library(buffer *script) {
  const char *const parts[] = {embedded_device_sh, embedded_values_sh,  embedded_journal_sh,
                               embedded_app_sh,    embedded_outputs_sh, embedded_pid_files_sh,
                               embedded_family_sh, embedded_relay_sh};
  for (size_t i = 0; i < COUNT_OF(parts); i++) buffer_format(script, "%s\n", parts[i]);
}

bool device_call_with(struct device *device, const char *library, const char *const *words, char *const *more,
                      size_t more_count, int64_t timeout, buffer *output, struct error *error) {
  if (!is_present(device, error)) return false;
  AUTO_BUFFER script = {0}, unwanted = {0};
  device_add_library(&script);
  buffer_format(&script, "%s\n", library);
  for (const char *const *word = words; *word; word++) quote_word(&script, *word);
  for (size_t i = 0; i < more_count; i++) quote_word(&script, more[i]);
  if (!output) output = &unwanted;
  int status;
  for (struct attempts attempts = {0};;) {
    output->count = 0;
    if (device->transport->run(device, buffer_text(&script), timeout, output, &status, error)) break;
    if (!recover(device, &attempts, error)) return false;
  }
  if (status == 0) return true;
  struct span said = span_trim(buffer_span(output));
  if (!said.size) return FAIL(error, "%s ended with status %d", words[0], status);
  return FAIL(error, "%.*s", SPAN_FORMAT(said));
}

bool device_call(struct device *device, const char *library, const char *const *words, buffer *output,
                 struct error *error) {
  return device_call_with(device, library, words, NULL, 0, DEVICE_CALL_TIMEOUT, output, error);
}

enum download device_download(struct device *device, const char *from, const char *to, struct error *error) {
  if (!is_present(device, error)) return DOWNLOAD_FAILED;
  for (struct attempts attempts = {0};;) {
    enum download result = device->transport->download(device, from, to, error);
    if (result != DOWNLOAD_FAILED || !recover(device, &attempts, error)) return result;
  }
}

bool device_upload(struct device *device, const char *from, const char *to, struct error *error) {
  bool ok = is_present(device, error);
  for (struct attempts attempts = {0}; ok && !device->transport->upload(device, from, to, error);)
    ok = recover(device, &attempts, error);
  return ok;
}

bool device_read_clocks(struct device *device, struct device_time *time, struct error *error) {
  bool ok = is_present(device, error);
  for (struct attempts attempts = {0}; ok && !device->transport->read_clocks(device, time, error);)
    ok = recover(device, &attempts, error);
  return ok;
}
