// Kineto's cuda_sync events, which say what a call waited for or made a stream wait for.
#include "read/trace_json/reading.h"

// An id that CUPTI does not know is -1, signed or not.
static int64_t known_id(struct span args, struct span key) {
  int64_t id;
  return json_to_int(json_find_member(args, key), &id) && id >= 0 && id != UINT32_MAX ? id : UNKNOWN;
}

void add_wait_mark(struct json_batch *batch, uint32_t slice) {
  const struct json_event *event = &batch->event;
  if (!event_has(event, MEMBER_ARGS) || event->values[MEMBER_ARGS].type != JSON_OBJECT) return;
  struct span args = event_text(event, MEMBER_ARGS), name = event_text(event, MEMBER_NAME);
  int64_t call = known_id(args, SPAN("correlation")), stream = known_id(args, SPAN("stream")), record = call;
  struct wait_mark mark = {slice, .waiting_stream = UNKNOWN, .awaited_stream = UNKNOWN};
  bool of_stream = span_is(name, "Stream Wait Event");
  if (of_stream || span_is(name, "Event Sync")) {
    record = known_id(args, SPAN("wait_on_cuda_event_record_corr_id"));
    mark.awaited_stream = known_id(args, SPAN("wait_on_stream"));
  } else if (span_is(name, "Stream Sync")) {
    mark.awaited_stream = stream;
  }
  if (of_stream) mark.waiting_stream = stream;
  if (call == UNKNOWN || record == UNKNOWN || (of_stream && stream == UNKNOWN) ||
      (mark.awaited_stream == UNKNOWN && !span_is(name, "Context Sync")))
    return;
  mark.call = link_key(CORRELATION_SPACE, (uint64_t)call);
  mark.record = link_key(CORRELATION_SPACE, (uint64_t)record);
  ARRAY_PUSH(batch_part(batch)->pending.waits, mark);
}
