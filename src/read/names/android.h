// The names that slices get from Android's frame timeline.
#pragma once

enum frame_outcome {
  FRAME_ON_TIME,
  FRAME_APP_LATE,
  FRAME_COMPOSITOR_LATE,
  FRAME_OTHERWISE_LATE,
  FRAME_DROPPED,
  FRAME_OUTCOMES
};

#define FRAME_NAMES                                                                                          \
  {                                                                                                          \
    "Frame", "Janky frame: app late", "Janky frame: compositor late", "Janky frame: other cause",            \
        "Dropped frame"                                                                                      \
  }
// Then the layer's name, or DISPLAY_LAYER.
#define FRAMES_TRACK "Frames: "
#define DISPLAY_LAYER "display"
