#include "models/traffic/flow/noise.h"

#include <gsl/gsl_randist.h>

/* From here on a Poisson count is drawn as a normal one, which is much faster. */
#define MANY 16.0

double noise_count(Random *random, double expected)
{
    if (expected >= MANY) {
        const double count = expected + sqrt(expected) * random_normal(random);
        return MAX(0, count);
    }
    const gsl_rng generator = random_as_gsl(random);
    return expected > 0 ? gsl_ran_poisson(&generator, expected) : 0;
}

/* The total cost of `count` requests, in mean costs. */
static double total_cost(Random *random, double count, double cv)
{
    if (cv == 0 || count == 0) {
        return count;
    }

    const gsl_rng generator = random_as_gsl(random);
    return gsl_ran_gamma(&generator, count / (cv * cv), cv * cv);
}

TrafficUsage noise_usage(Random *random, const Service *service, double cpu_s, double completed,
                         double most_cpu_s)
{
    const bool poisson = service->arrivals == ARRIVALS_POISSON;
    const double cv = service->cpu_per_request.cv;
    if (completed <= 0 || (!poisson && cv == 0)) {
        return (TrafficUsage){cpu_s, completed};
    }
    const double cost_s = cpu_s / completed;
    const double variance_s2 = (poisson + cv * cv) * cpu_s * cost_s;
    double count = completed;
    double error_s = 0;
    if (completed >= MANY * (1 + cv * cv)) {
        const double draw = random_normal(random); /* one for both: this runs for each pod at each scrape */
        count += poisson * sqrt(count) * draw;
        error_s = sqrt(variance_s2) * draw;
    } else {
        count = poisson ? noise_count(random, count) : count;
        error_s = total_cost(random, count, cv) * cost_s - cpu_s;
    }

    /* Near its capacity a pod's line absorbs the noise. Scaling it down keeps the mean, as clipping would
     * not. */
    const double headroom_s = MAX(0, most_cpu_s - cpu_s);
    const double reach_s2 = 6 * variance_s2;
    if (reach_s2 > headroom_s * headroom_s) {
        error_s *= headroom_s / sqrt(reach_s2);
    }
    return (TrafficUsage){.cpu_s = MAX(0, cpu_s + MIN(error_s, headroom_s)), .completed = MAX(0, count)};
}
