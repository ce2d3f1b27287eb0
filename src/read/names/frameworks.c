#include "read/names/frameworks.h"

#include "read/names/vendors.h"

static enum purpose purpose_of_call(struct span name) {
  if (NAME_ANY(span_contains, name, "LaunchKernel", "LaunchCooperativeKernel", "GraphLaunch"))
    return PURPOSE_LAUNCH_KERNEL;
  if (span_starts_with(name, "hsa_")) return PURPOSE_PLUMBING;
  if (NAME_ANY(span_contains, name, "EventRecord", "RecordEvent")) return PURPOSE_RECORD_EVENT;
  if (span_contains(name, "StreamWaitEvent")) return PURPOSE_AWAIT_EVENT;
  if (span_contains(name, "StreamBeginCapture")) return PURPOSE_BEGIN_CAPTURE;
  return span_contains(name, "StreamEndCapture") ? PURPOSE_END_CAPTURE : PURPOSE_UNKNOWN;
}

// Python's built-in functions and the C library's, in which a thread with nothing to do spends its life.
static bool blocks(struct span name) {
  if (span_take_prefix(&name, "<built-in method ") || span_take_prefix(&name, "<built-in function "))
    name = span_take_until(&name, span_contains(name, " ") ? ' ' : '>');
  else if (span_starts_with(name, "$"))
    span_take_until(&name, ' ');
  return NAME_ANY(span_is, name, "acquire", "wait", "waitpid", "sleep", "usleep", "nanosleep", "poll",
                  "ppoll", "select", "epoll_wait", "accept", "accept4", "futex") ||
         NAME_ANY(span_starts_with, name, "pthread_cond_wait", "pthread_cond_timedwait", "pthread_join",
                  "sem_wait", "sem_timedwait", "sem_clockwait");
}

// Frameworks' own names for fetching a batch, and the ranges that people put around it.
static bool loads_data(struct span name, enum slice_class class) {
  if (NAME_ANY(span_starts_with, name, "enumerate(DataLoader)#", "enumerate(DataPipe)#", "IteratorGetNext"))
    return true;
  if (class == CLASS_SYNC) return span_starts_with(name, "infeed") || span_starts_with(name, "%infeed");
  if (class == CLASS_OTHER) return span_ends_with(name, " __next__") && span_contains(name, "dataloader.py");
  if (class != CLASS_ANNOTATION) return false;
  static const char *const words[] = {"dataloader", "dataloading", "loaddata",   "loadbatch",
                                      "getbatch",   "nextbatch",   "fetchbatch", "batchgenerator"};
  char letters[128];
  size_t count = 0;
  for (size_t i = 0; i < name.size && count < sizeof letters; i++)
    if (!strchr("_- ", name.data[i])) letters[count++] = (char)(name.data[i] | 0x20);
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (span_contains((struct span){letters, count}, words[i])) return true;
  return false;
}

// PyTorch before 1.10 has only the nodes of the graph, such as MmBackward and AddBackward0.
static bool is_backward(struct span name) {
  while (name.size && is_digit(name.data[name.size - 1])) name.size--;
  return NAME_ANY(span_starts_with, name, "autograd::engine::", "torch::autograd::") ||
         span_ends_with(name, "Backward");
}

// vLLM counts its requests: "execute_context_1(888)_generation_0(0)", perhaps with a number after "execute".
static enum phase phase_of_batch(struct span name) {
  if (span_take_prefix(&name, "step["))
    return span_starts_with(name, "EXTEND")   ? PHASE_PREFILL
           : span_starts_with(name, "DECODE") ? PHASE_DECODE
           : span_starts_with(name, "MIXED")  ? PHASE_MIXED
                                              : PHASE_UNKNOWN;
  if (!span_starts_with(name, "execute_") || !span_contains(name, "context_") ||
      !span_contains(name, "_generation_"))
    return PHASE_UNKNOWN;
  bool prefills = !span_contains(name, "_context_0("), decodes = !span_contains(name, "_generation_0(");
  return prefills ? (decodes ? PHASE_MIXED : PHASE_PREFILL) : decodes ? PHASE_DECODE : PHASE_UNKNOWN;
}

static int64_t number_after(struct span name, const char *word) {
  const char *found = memmem(name.data, name.size, word, strlen(word));
  struct span digits = {found ? found + strlen(word) : name.data, 0};
  while (found && digits.data + digits.size < name.data + name.size && is_digit(digits.data[digits.size]))
    digits.size++;
  int64_t number;
  return span_to_int(digits, &number) ? number : UNKNOWN;
}

// A step that only decodes has one token for each request.
int64_t batch_size_in_name(struct span name) {
  if (span_starts_with(name, "capture_")) return number_after(name, "capture_");
  enum phase phase = phase_of_batch(name);
  if (!phase) return UNKNOWN;
  int64_t tokens = number_after(name, span_starts_with(name, "step[") ? "toks=" : "execute_");
  if (tokens != UNKNOWN || phase != PHASE_DECODE) return tokens;
  return number_after(name, span_starts_with(name, "step[") ? "bs=" : "_generation_");
}

struct span module_in_name(struct span name) {
  return span_take_prefix(&name, "nn.Module: ") ? name : SPAN("");
}

enum phase phase_of_name(struct span name) {
  if (NAME_ANY(span_starts_with, name, "Optimizer.step#", "Optimizer.zero_grad#")) return PHASE_OPTIMIZER;
  if (span_starts_with(name, "autograd::engine::evaluate_function")) return PHASE_BACKWARD;
  if (module_in_name(name).size || span_is(name, "DistributedDataParallel.forward")) return PHASE_FORWARD;
  return phase_of_batch(name);
}

enum purpose purpose_of_name(struct span name, enum slice_class class) {
  if (class == CLASS_LAUNCH) return purpose_of_call(name);
  if (loads_data(name, class)) return PURPOSE_LOAD_DATA;
  if (class != CLASS_OPERATOR && class != CLASS_ANNOTATION)
    return blocks(name) ? PURPOSE_WAIT : PURPOSE_UNKNOWN;
  if (class == CLASS_ANNOTATION && phase_of_batch(name)) return PURPOSE_SERVE_BATCH;
  if (span_is(name, "record_param_comms")) return PURPOSE_PLUMBING;
  if (span_starts_with(name, "cncl:")) return PURPOSE_COLLECTIVE;
  return is_backward(name) ? PURPOSE_BACKWARD : PURPOSE_UNKNOWN;
}

bool source_in_frame(struct span frame, buffer *source) {
  const char *close = frame.size ? memmem(frame.data, frame.size, "): ", 3) : NULL;
  const char *open = close ? memrchr(frame.data, '(', (size_t)(close - frame.data)) : NULL;
  int64_t line;
  if (!open || !span_to_int(span_between(open + 1, close), &line)) return false;
  source->count = 0;
  buffer_add(source, span_between(frame.data, open));
  buffer_add_char(source, ':');
  buffer_add_int(source, line);
  return true;
}

// Profilers cut the folder of installed packages off a path, or leave it on.
static struct span within_packages(struct span path) {
  const char *folder = path.size ? memmem(path.data, path.size, "-packages/", strlen("-packages/")) : NULL;
  return folder ? span_after(path, (size_t)(folder - path.data) + strlen("-packages/")) : path;
}

bool source_is_framework(struct span path) {
  path = within_packages(path);
  return NAME_ANY(span_starts_with, path, "torch/", "torch_npu/", "torch_mlu/", "torch_musa/", "torch_xla/",
                  "triton/", "jax/", "tensorflow/", "multiprocessing/", "concurrent/", "<string>", "<frozen ",
                  "<eval_with_key>", "contextlib.py:", "threading.py:", "runpy.py:", "functools.py:") ||
         NAME_ANY(span_contains, path, "/lib/python3", "/torchinductor_");
}

bool thread_runs_backward(struct span name) { return span_contains(name, "pt_autograd"); }

bool call_waits_for_device(struct span name) {
  return NAME_ANY(span_contains, name, "DeviceSynchronize", "CtxSynchronize", "SynchronizeDevice",
                  "synchronizeDevice");
}

bool operator_asks_for_collective(struct span name) { return span_starts_with(name, "c10d::"); }
