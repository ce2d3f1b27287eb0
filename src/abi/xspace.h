// Field numbers of XSpace (tensorflow.profiler) and of the HLO protos inside it, by message.
#pragma once

enum { XSPACE_PLANE = 1, XSPACE_ERROR = 2, XSPACE_WARNING = 3, XSPACE_HOSTNAME = 4 };

enum {
  XPLANE_ID = 1,
  XPLANE_NAME = 2,
  XPLANE_LINE = 3,
  XPLANE_EVENT_METADATA = 4,
  XPLANE_STAT_METADATA = 5,
  XPLANE_STAT = 6,
};
enum { XMAP_KEY = 1, XMAP_VALUE = 2 };

enum {
  XLINE_ID = 1,
  XLINE_NAME = 2,
  XLINE_TIMESTAMP_NS = 3,
  XLINE_EVENT = 4,
  XLINE_DISPLAY_ID = 10,
  XLINE_DISPLAY_NAME = 11,
};

enum {
  XEVENT_METADATA_ID = 1,
  XEVENT_OFFSET_PS = 2,
  XEVENT_DURATION_PS = 3,
  XEVENT_STAT = 4,
  XEVENT_OCCURRENCES = 5,
};

enum {
  XSTAT_METADATA_ID = 1,
  XSTAT_DOUBLE = 2,
  XSTAT_UINT64 = 3,
  XSTAT_INT64 = 4,
  XSTAT_STRING = 5,
  XSTAT_BYTES = 6,
  XSTAT_REF = 7,
};

// Of events and of stats; only the former have the last three.
enum {
  XMETADATA_ID = 1,
  XMETADATA_NAME = 2,
  XMETADATA_DISPLAY_NAME = 4,
  XMETADATA_STAT = 5,
  XMETADATA_CHILD = 6
};

// The two low bits of a `flow` stat.
enum { XFLOW_IN = 1, XFLOW_OUT = 2, XFLOW_BOTH = 3 };
// Values of the `_pt` and `_ct` stats.
enum { XCONTEXT_GPU_LAUNCH = 9, XCONTEXT_TPU_LAUNCH = 12 };

enum { HLO_MODULE = 1 };
enum { HLO_MODULE_NAME = 1, HLO_MODULE_COMPUTATION = 3, HLO_MODULE_FRAME_INDEX = 17 };
enum { HLO_COMPUTATION_INSTRUCTION = 2, HLO_COMPUTATION_ID = 5 };
enum {
  HLO_INSTRUCTION_NAME = 1,
  HLO_INSTRUCTION_OPCODE = 2,
  HLO_INSTRUCTION_SHAPE = 3,
  HLO_INSTRUCTION_METADATA = 7,
  HLO_INSTRUCTION_CONVOLUTION = 16,
  HLO_INSTRUCTION_TARGET = 28,
  HLO_INSTRUCTION_DOT = 30,
  HLO_INSTRUCTION_ID = 35,
  HLO_INSTRUCTION_OPERANDS = 36,
  HLO_INSTRUCTION_CALLED = 38,
  HLO_INSTRUCTION_SETTINGS = 43
};
enum { HLO_LEFT_CONTRACTING = 1, HLO_FILTER_OUTPUT_AXIS = 4 };
enum { HLO_METADATA_SCOPE = 2, HLO_METADATA_FILE = 3, HLO_METADATA_LINE = 4, HLO_METADATA_FRAME = 15 };
enum { HLO_SHAPE_TYPE = 2, HLO_SHAPE_DIMENSION = 3, HLO_SHAPE_MEMBER = 4 };
enum { HLO_TYPE_TUPLE = 13 };
// The index's tables refer to one another by position, counted from 1.
enum { HLO_INDEX_FILE = 1, HLO_INDEX_LOCATION = 3, HLO_INDEX_FRAME = 4 };
enum { HLO_LOCATION_FILE = 1, HLO_LOCATION_LINE = 3 };
enum { HLO_FRAME_LOCATION = 1 };

// The planes that a framework merges into /host:CPU.
#define XSPACE_HOST_TRACER_PLANES                                                                            \
  "/host:CUPTI", "/host:ROCTRACER", "/host:python-tracer", "/host:TPU-runtime", "/host:NVTX-CUPTI"
