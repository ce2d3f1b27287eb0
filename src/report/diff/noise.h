// How far two means of one unchanged program may lie apart, with 99% confidence.
#pragma once

#include <stddef.h>

// One figure on one side.
struct estimate {
  double mean, count;  // for each step, dispatch or run
  double sum, squares; // of its value in each trial
  size_t trials;       // independent observations of it
};

// By Welch's t-test. A side with one trial is taken to vary as the other does. NAN when both have one.
double noise_of_trials(const struct estimate *before, const struct estimate *after);
// For sampled figures, whose counts vary as Poisson's do.
double noise_of_sampling(const struct estimate *before, const struct estimate *after);
