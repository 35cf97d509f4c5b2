#include "sim/study/fit/fit_statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* About the coefficient of variation that the load on a pod needs. */
#define LEAST_SPREAD 0.03

void moments_add(Moments *moments, double weight, double x, double p, double s, double y)
{
    moments->xx += weight * x * x;
    moments->xp += weight * x * p;
    moments->pp += weight * p * p;
    moments->xy += weight * x * y;
    moments->py += weight * p * y;
    moments->yy += weight * y * y;
    moments->ss += weight * s * s;
    moments->sx += weight * s * x;
    moments->sp += weight * s * p;
    moments->sy += weight * s * y;
}

Moments moments_without(const Moments blocks[FIT_BLOCKS], size_t left_out)
{
    Moments sum = {0};
    for (size_t i = 0; i < FIT_BLOCKS; i++) {
        const Moments *b = &blocks[i];
        if (i != left_out) {
            sum = (Moments){sum.xx + b->xx, sum.xp + b->xp, sum.pp + b->pp, sum.xy + b->xy, sum.py + b->py,
                            sum.yy + b->yy, sum.ss + b->ss, sum.sx + b->sx, sum.sp + b->sp, sum.sy + b->sy};
        }
    }
    return sum;
}

bool moments_solve(const Moments *moments, Costs *costs)
{
    const double spread = 1 - moments->xp / moments->xx * moments->xp / moments->pp;
    if (!(spread > LEAST_SPREAD * LEAST_SPREAD)) {
        return false;
    }
    double normal[] = {moments->xx, moments->xp, moments->xp, moments->pp};
    double solution[] = {moments->xy, moments->py};
    gsl_matrix_view matrix = gsl_matrix_view_array(normal, 2, 2);
    gsl_vector_view vector = gsl_vector_view_array(solution, 2);
    gsl_linalg_cholesky_decomp1(&matrix.matrix);
    gsl_linalg_cholesky_svx(&matrix.matrix, &vector.vector);
    *costs = (Costs){solution[0], solution[1]};
    return true;
}

Costs moments_solve_given(const Moments *moments, double per_pod)
{
    return (Costs){moments->xx > 0 ? (moments->xy - per_pod * moments->xp) / moments->xx : 0, per_pod};
}

Moments moments_project_out(const Moments *moments)
{
    const Moments m = *moments;
    if (m.ss <= 0) {
        return m;
    }
    return (Moments){.xx = m.xx - m.sx * m.sx / m.ss,
                     .xp = m.xp - m.sx * m.sp / m.ss,
                     .pp = m.pp - m.sp * m.sp / m.ss,
                     .xy = m.xy - m.sx * m.sy / m.ss,
                     .py = m.py - m.sp * m.sy / m.ss,
                     .yy = m.yy - m.sy * m.sy / m.ss};
}

double moments_third_cost(const Moments *moments, Costs costs)
{
    const double left = moments->sy - costs.per_load * moments->sx - costs.per_pod * moments->sp;
    return moments->ss > 0 ? left / moments->ss : 0;
}

double moments_squared_error(const Moments *moments, Costs costs)
{
    const double a = costs.per_load, b = costs.per_pod;
    return moments->yy - 2 * (a * moments->xy + b * moments->py) + a * a * moments->xx +
           2 * a * b * moments->xp + b * b * moments->pp;
}

Estimate jackknife_estimate(double value, const double without[FIT_BLOCKS])
{
    const double variance = gsl_stats_tss(without, 1, FIT_BLOCKS) * (FIT_BLOCKS - 1) / FIT_BLOCKS;
    const double margin = gsl_cdf_tdist_Pinv(0.975, FIT_BLOCKS - 1) * sqrt(variance);
    return (Estimate){value, fmax(value - margin, 0), value + margin};
}
