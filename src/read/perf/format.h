// The numbers of the perf.data format. They are not taken from <linux/perf_event.h>, because the building
// machine's copy may be older than the file.
#pragma once

#include <stdint.h>

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, RECORD_HEADER_SIZE = 8 };

enum record_type {
  RECORD_MMAP = 1,
  RECORD_LOST = 2,
  RECORD_COMM = 3,
  RECORD_EXIT = 4,
  RECORD_THROTTLE = 5,
  RECORD_FORK = 7,
  RECORD_SAMPLE = 9,
  RECORD_MMAP2 = 10,
  RECORD_LOST_SAMPLES = 13,
  RECORD_SWITCH = 14,
  RECORD_SWITCH_CPU_WIDE = 15,
  RECORD_KSYMBOL = 17,
  RECORD_DEFERRED_CHAIN = 22,
  RECORD_KERNEL_LIMIT = 23, // types from here up to perf's are newer than this code

  // Written by perf, not by the kernel
  RECORD_ATTR = 64,
  RECORD_EVENT_TYPE = 65,
  RECORD_TRACING_DATA = 66,
  RECORD_BUILD_ID = 67,
  RECORD_AUXTRACE = 71,
  RECORD_EVENT_UPDATE = 78,
  RECORD_FEATURE = 80,
  RECORD_COMPRESSED = 81,
  RECORD_COMPRESSED2 = 83,
  RECORD_PERF_LIMIT = 85, // and so are those from here up to simpleperf's

  // Written by simpleperf. For these `misc` is the high half of the size
  RECORD_SIMPLEPERF_FIRST = 32768,
  RECORD_KERNEL_SYMBOLS = 32769,
  RECORD_OLD_FILE = 32770,
  RECORD_SPLIT = 32772,
  RECORD_SPLIT_END = 32773,
  RECORD_EVENT_IDS = 32774,
  RECORD_SIMPLEPERF_TRACING_DATA = 32777,

  RECORD_PLAUSIBLE_LIMIT = 65536, // a greater type is text or damage, and not a record at all
};

enum cpu_mode { MODE_UNKNOWN, MODE_KERNEL, MODE_USER, MODE_HYPERVISOR, MODE_GUEST_KERNEL, MODE_GUEST_USER };

enum record_misc {
  MISC_MODE = 7,
  MISC_MAPS_TIMED_OUT = 1 << 12,
  MISC_DATA_MAPPING = 1 << 13,
  MISC_EXEC = 1 << 13,
  MISC_SYNTHESIZED_FORK = 1 << 13,
  MISC_SWITCH_OUT = 1 << 13,
  MISC_PREEMPTED = 1 << 14,
  MISC_MAPPING_BUILD_ID = 1 << 14,
  MISC_BUILD_ID_SIZE = 1 << 15,
  MISC_FILTERED_BY_BPF = 1 << 15,
};

enum sample_field {
  SAMPLE_IP = 1 << 0,
  SAMPLE_TID = 1 << 1,
  SAMPLE_TIME = 1 << 2,
  SAMPLE_ADDR = 1 << 3,
  SAMPLE_READ = 1 << 4,
  SAMPLE_CALLCHAIN = 1 << 5,
  SAMPLE_ID = 1 << 6,
  SAMPLE_CPU = 1 << 7,
  SAMPLE_PERIOD = 1 << 8,
  SAMPLE_STREAM_ID = 1 << 9,
  SAMPLE_RAW = 1 << 10,
  SAMPLE_BRANCH_STACK = 1 << 11,
  SAMPLE_REGS_USER = 1 << 12,
  SAMPLE_STACK_USER = 1 << 13,
  SAMPLE_IDENTIFIER = 1 << 16,
};

// Each of these takes eight bytes, and they come before all the others.
enum {
  SAMPLE_FIXED_FIELDS = SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR | SAMPLE_ID |
                        SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_PERIOD
};

enum read_field { READ_ENABLED = 1, READ_RUNNING = 2, READ_ID = 4, READ_GROUP = 8, READ_LOST = 16 };

enum branch_flag { BRANCH_CALL_STACK = 1 << 11, BRANCH_HW_INDEX = 1 << 17, BRANCH_COUNTERS = 1 << 19 };

enum attr_flag {
  ATTR_INHERIT = 1 << 1,
  ATTR_EXCLUDE_USER = 1 << 4,
  ATTR_EXCLUDE_KERNEL = 1 << 5,
  ATTR_EXCLUDE_HYPERVISOR = 1 << 6,
  ATTR_MAPPINGS = 1 << 8,
  ATTR_PRECISION_SHIFT = 15,
  ATTR_SAMPLE_ID_ALL = 1 << 18,
  ATTR_NO_USER_CHAIN = 1 << 22,
  ATTR_USE_CLOCK = 1 << 25,
  ATTR_SWITCHES = 1 << 26,
  ATTR_WRITE_BACKWARD = 1 << 27,
};
#define ATTR_BUILD_ID (UINT64_C(1) << 34)

enum event_type { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT, TYPE_CACHE, TYPE_RAW, TYPE_BREAKPOINT };
enum software_event {
  SOFTWARE_CPU_CLOCK = 0,
  SOFTWARE_TASK_CLOCK = 1,
  SOFTWARE_CONTEXT_SWITCHES = 3,
  SOFTWARE_DUMMY = 9,
  SOFTWARE_BPF_OUTPUT = 10
};

enum feature {
  FEATURE_TRACING_DATA = 1,
  FEATURE_BUILD_IDS = 2,
  FEATURE_HOST_NAME = 3,
  FEATURE_KERNEL_RELEASE = 4,
  FEATURE_ARCHITECTURE = 6,
  FEATURE_EVENT_DESCRIPTIONS = 12,
  FEATURE_DIRECTORY = 24,
  FEATURE_COMPRESSED = 27,
  FEATURE_CLOCK_DATA = 29,
  FEATURE_SIMPLEPERF_FILES = 128,
  FEATURE_SIMPLEPERF_META = 129,
  FEATURE_SIMPLEPERF_FILES2 = 132,
  FEATURE_LIMIT = 256,
};

// Entries of a call chain from CONTEXT_FIRST up say whose addresses follow.
#define CONTEXT_FIRST ((uint64_t)-4095)
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define CONTEXT_GUEST_USER ((uint64_t)-2560)

// A chain that Sonde could not unwind to its end has one of these as its last entry.
enum { CHAIN_OUT_OF_STACK = 1, CHAIN_NO_RULE = 2 };

// perf record --off-cpu ends with a total for each stack. Those have no time, and count up from this instead.
#define TIME_OF_TOTALS (UINT64_MAX << 32)

enum { PROTECTION_EXECUTE = 4, PROTECTION_SIMPLEPERF_JIT = 0x4000, MAPPED_HUGE_PAGES = 0x40000 };
