// What a caller will look at. Readers may leave out the rest.
#pragma once

// Summaries store these numbers.
enum need {
  NEED_FRAMES = 1,     // the frame that each sample hit
  NEED_CALLERS = 2,    // and the frames above it
  NEED_SYMBOLS = 4,    // function names for frames
  NEED_WORK = 8,       // flows, steps, and the table of work with its launch, op, scope and figures
  NEED_ORIGINS = 16,   // also the source, shape, module and phase of work
  NEED_ARGUMENTS = 32, // slices' categories and arguments
  NEED_SERIES = 64,    // counter points
  NEED_ALLOCATIONS = 128,
  NEED_COSTS = 0x200, // operators' FLOPs and bytes, the kinds of work, and the sizes of collectives
  NEED_STACKS = NEED_FRAMES | NEED_CALLERS | NEED_SYMBOLS,
  NEED_EVERYTHING = 0x2FF,
  NEED_COMMAND_LINES = 0x100, // apart from the rest, since no export or summary may hold them
};
