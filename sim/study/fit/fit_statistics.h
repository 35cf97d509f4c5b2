/* Least squares on two or three terms, and intervals for samples that are correlated in time.
 *
 * Samples are cut into consecutive blocks, and an estimate is made again without each block in turn: the
 * block jackknife. It assumes only that blocks are about independent of each other. */
#pragma once

#include "sim/study/fit/fit.h"

enum {
    FIT_BLOCKS = 8,
    FIT_ALL_BLOCKS = FIT_BLOCKS, /* as the block to leave out: none */
};

static inline size_t fit_block_of(size_t sample, size_t count)
{
    return sample * FIT_BLOCKS / count;
}

/* Weighted sums of products for y = per_load * x + per_pod * p, and for a third term in s that may be
 * projected out. */
typedef struct {
    double xx, xp, pp, xy, py, yy;
    double ss, sx, sp, sy;
} Moments;

void moments_add(Moments *moments, double weight, double x, double p, double s, double y);
Moments moments_without(const Moments blocks[FIT_BLOCKS], size_t left_out);

typedef struct {
    double per_load, per_pod;
} Costs;

/* False if x and p are so nearly proportional that the terms cannot be told apart. Costs may be negative. */
bool moments_solve(const Moments *moments, Costs *costs);

/* The best costs with that `per_pod`. */
Costs moments_solve_given(const Moments *moments, double per_pod);

/* What is left when s explains all that it can. Its best costs are those of the fit with all three terms
 * (Frisch, Waugh and Lovell). */
Moments moments_project_out(const Moments *moments);

/* The best factor of s, given the other two; 0 if s is 0 throughout. */
double moments_third_cost(const Moments *moments, Costs costs);

double moments_squared_error(const Moments *moments, Costs costs);

/* A 95% interval around `value`, cut off at 0, from the estimates without each block. */
Estimate jackknife_estimate(double value, const double without[FIT_BLOCKS]);
