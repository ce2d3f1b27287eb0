#include "device/device.h"

#include "base/units.h"
#include "device/quote.h"

#define CALL_TIMEOUT (60 * SECOND)

extern const char embedded_device_sh[];

const struct transport *const transports[] = {&local_transport};
const size_t transport_count = COUNT_OF(transports);

const struct transport *transport_for(const char *address) {
  for (size_t i = 0; i < transport_count; i++)
    if (transports[i]->accepts(address)) return transports[i];
  return NULL;
}

bool device_call(struct device *device, const char *library, const char *const *words, buffer *output,
                 struct error *error) {
  AUTO_BUFFER script = {0}, unwanted = {0};
  buffer_format(&script, "%s\n%s\n", embedded_device_sh, library);
  for (const char *const *word = words; *word; word++) quote_word(&script, *word);
  if (!output) output = &unwanted;
  output->count = 0;
  int status;
  if (!device->transport->run(device, buffer_text(&script), CALL_TIMEOUT, output, &status, error))
    return FAIL_IN(error, "%s", words[0]);
  if (status == 0) return true;
  struct span said = span_trim(buffer_span(output));
  if (!said.size) return FAIL(error, "%s ended with status %d", words[0], status);
  return FAIL(error, "%.*s", SPAN_FORMAT(said));
}

static bool describe(struct device *device, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!device_call(device, "", WORDS("device_describe"), &output, error)) return false;
  struct span lines = buffer_span(&output);
  char **facts[] = {&device->model, &device->system, &device->kernel, &device->architecture, &device->boot};
  for (size_t i = 0; i < COUNT_OF(facts); i++)
    *facts[i] = span_copy(span_trim(span_take_until(&lines, '\n')));
  return true;
}

static bool make_folder(struct device *device, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!device_call(device, "", WORDS("device_make_folder"), &output, error)) {
    error_set_subject(error, "cannot make a folder to record into");
    return FAIL_FIX(error, "set SONDE_RUN_ROOT to a writable folder that has free space");
  }
  device->folder = span_copy(buffer_span(&output));
  return true;
}

bool device_open(struct device *device, const char *address, struct error *error) {
  *device = (struct device){transport_for(address), address};
  return (device->transport->connect(device, error) && describe(device, error) &&
          make_folder(device, error)) ||
         FAIL_IN(error, "%s", address);
}

bool device_close(struct device *device, struct error *error) {
  bool ok = !device->folder || device->keep_folder ||
            device_call(device, "", WORDS("rm", "-rf", "--", device->folder), NULL, error) ||
            FAIL_IN(error, "%s: cannot remove %s", device->address, device->folder);
  char *texts[] = {device->name,         device->model, device->system, device->kernel,
                   device->architecture, device->boot,  device->folder};
  for (size_t i = 0; i < COUNT_OF(texts); i++) free(texts[i]);
  return ok;
}
