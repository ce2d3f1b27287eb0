#include "report/diff/noise.h"

#include <math.h>

#include "base/array.h"

#define NORMAL_QUANTILE 2.576

// Student's t at 0.995. Its logarithm is nearly linear in the inverse of the degrees of freedom.
static double t_quantile(double freedom) {
  static const struct {
    double freedom, t;
  } points[] = {{1, 63.657}, {1.5, 17.820}, {2, 9.925},
                {3, 5.841},  {4, 4.604},    {6, 3.707},
                {10, 3.169}, {30, 2.750},   {INFINITY, NORMAL_QUANTILE}};
  freedom = fmax(freedom, 1);
  size_t i = 1;
  while (i + 1 < COUNT_OF(points) && points[i].freedom < freedom) i++;
  double from = 1 / points[i - 1].freedom, part = (from - 1 / freedom) / (from - 1 / points[i].freedom);
  return points[i - 1].t * pow(points[i].t / points[i - 1].t, part);
}

static double variance(const struct estimate *estimate) {
  double trials = (double)estimate->trials;
  double spread = estimate->squares - estimate->sum * estimate->sum / trials;
  return spread > estimate->squares * 1e-14 ? spread / (trials - 1) : 0; // less is rounding
}

double noise_of_trials(const struct estimate *before, const struct estimate *after) {
  const struct estimate *more = before->trials > after->trials ? before : after,
                        *fewer = more == before ? after : before;
  if (more->trials < 2) return NAN;
  double m = (double)more->trials, n = (double)fewer->trials, a = variance(more) / m;
  if (fewer->trials < 2) return t_quantile(m - 1) * sqrt(a + variance(more));
  double b = variance(fewer) / n;
  return a + b > 0 ? t_quantile((a + b) * (a + b) / (a * a / (m - 1) + b * b / (n - 1))) * sqrt(a + b) : 0;
}

static double sampling_variance(const struct estimate *estimate) {
  double samples = estimate->count * (double)estimate->trials;
  return samples > 0 ? estimate->mean * estimate->mean / samples : 0;
}

double noise_of_sampling(const struct estimate *before, const struct estimate *after) {
  return NORMAL_QUANTILE * sqrt(sampling_variance(before) + sampling_variance(after));
}
