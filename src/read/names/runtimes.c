#include "read/names/runtimes.h"

#include "read/names/vendors.h"

static struct span file_name(struct span path) {
  const char *slash = memrchr(path.data, '/', path.size);
  return slash ? span_between(slash + 1, path.data + path.size) : path;
}

bool function_is_unnamed(struct span name) {
  return span_contains(name, "+0x") || span_is(name, "[unknown]");
}

bool function_starts_thread(struct span name) {
  return NAME_ANY(span_is, name, "main", "_start", "start_thread", "__start_thread", "thread_start",
                  "_dl_start", "_dl_start_user", "__libc_init", "execute_native_thread_routine",
                  "runtime.mstart") ||
         NAME_ANY(span_starts_with, name, "__libc_start_", "__pthread_start", "runtime.goexit",
                  "runtime.mcall", "runtime.mstart.", "runtime.systemstack");
}

bool module_is_system_runtime(struct span path) {
  return NAME_ANY(span_starts_with, file_name(path), "libc.so", "libc-2.", "libpthread", "librt.", "ld-",
                  "linker64", "libstdc++", "libc++", "libgcc_s", "libgomp", "libomp", "libiomp", "[vdso]");
}

bool module_is_python_builtin(struct span path) { return span_contains(path, "/lib-dynload/"); }

bool module_is_generated(struct span path) {
  return span_starts_with(path, "/tmp/perf-") && span_ends_with(path, ".map");
}

static bool source_is_runtime(struct span file) {
  return NAME_ANY(span_contains, file, "/usr/include/", "/include/c++/", "/library/std/", "/library/core/",
                  "/library/alloc/") ||
         span_starts_with(file, "node:") ||
         (span_contains(file, "/lib/python3") && !span_contains(file, "-packages/"));
}

// A static program has the C library's functions among its own.
static bool function_is_runtime(struct span name) {
  return NAME_ANY(span_starts_with, name, "std::", "<std::", "core::", "<core::", "alloc::", "<alloc::", "__",
                  "pthread_", "_IO_", "futex_", "lll_", "runtime.", "internal/", "syscall.") ||
         NAME_ANY(span_is, name, "syscall", "nanosleep", "clock_nanosleep", "usleep", "sleep", "read",
                  "write", "poll", "ppoll", "select", "epoll_wait", "sem_wait", "wait4", "waitpid", "fsync",
                  "recv", "accept");
}

bool frame_is_runtime(const struct trace *trace, const struct frame *frame) {
  struct module module =
      frame->module == NONE ? (struct module){0} : trace->stacks.modules.items[frame->module];
  struct span path = trace_span(trace, module.path);
  return module.kernel || module_is_system_runtime(path) ||
         source_is_runtime(trace_span(trace, frame->file)) ||
         (!module_is_generated(path) && function_is_runtime(trace_span(trace, frame->function)));
}

bool kernel_function_blocks(struct span name) {
  return NAME_ANY(span_starts_with, name, "io_schedule", "schedule_preempt_disabled", "rwsem_down_",
                  "schedule_timeout_uninterruptible", "jbd2_log_wait_commit", "wb_wait_for_completion") ||
         NAME_ANY(span_is, name, "wait_for_completion", "wait_for_completion_io",
                  "wait_for_completion_io_timeout", "wait_for_completion_timeout", "msleep");
}

bool kernel_function_idles(struct span name) {
  return NAME_ANY(span_starts_with, name, "intel_idle", "acpi_idle_", "mwait_idle", "cpuidle_enter") ||
         NAME_ANY(span_is, name, "default_idle", "default_idle_call", "native_safe_halt",
                  "pv_native_safe_halt", "poll_idle", "acpi_safe_halt", "cpu_do_idle", "arch_cpu_idle",
                  "do_idle");
}

int python_minor_version(struct span path) {
  struct span name = file_name(path);
  span_take_prefix(&name, "lib");
  int minor = 0;
  if (!span_take_prefix(&name, "python3.")) return 0;
  for (size_t i = 0; i < MIN(name.size, 2) && is_digit(name.data[i]); i++)
    minor = minor * 10 + name.data[i] - '0';
  return minor;
}
