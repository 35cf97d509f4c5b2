#include "models/traffic/flow/sampling_noise.h"

#include <gsl/gsl_randist.h>

/* From here on a Poisson count is drawn as a normal one, which is much faster. */
#define MANY 16.0

/* The cost of so many requests, in mean costs. */
static double draw_cost(Random *random, double count, double cv)
{
    const gsl_rng generator = random_as_gsl(random);
    return cv > 0 && count > 0 ? gsl_ran_gamma(&generator, count / (cv * cv), cv * cv) : count;
}

/* The cost of a Poisson number of requests has a variance of n (1 + cv^2) mean costs squared. */
TrafficUsage sampling_noise_usage(Random *random, const Service *service, TrafficUsage used)
{
    const bool poisson = service->arrivals == ARRIVALS_POISSON;
    const double cv = service->cpu_per_request.cv, expected = used.expected;
    const double variability = poisson + cv * cv;
    if (expected <= 0 || variability == 0) {
        return used;
    }
    double count = expected, cost;
    if (expected >= MANY * (1 + cv * cv)) {
        const double error = sqrt(expected) * random_nearly_normal(random_bits(random));
        count += poisson ? error : 0;
        cost = expected + sqrt(variability) * error;
    } else {
        const gsl_rng generator = random_as_gsl(random);
        count = poisson ? gsl_ran_poisson(&generator, MIN(expected, INT32_MAX)) : expected;
        cost = draw_cost(random, count, cv);
    }
    const double cpu_s = used.cpu_s * (1 + (cost - expected) / used.completed);
    return (TrafficUsage){.cpu_s = MAX(cpu_s, 0), .completed = used.completed + count - expected};
}

/* A gamma variate, rounded up or down by chance so that the mean stays. */
double sampling_noise_count(Random *random, double mean, double variance)
{
    if (mean <= 0 || variance <= 0) {
        return mean;
    }
    const gsl_rng generator = random_as_gsl(random);
    const double by_rounding = fmin(mean * (1 - fmin(mean, 0.5)), 0.25);
    const double rest = variance - by_rounding;
    const double drawn = rest > 0 ? gsl_ran_gamma(&generator, mean * mean / rest, rest / mean) : mean;
    return floor(drawn + random_uniform(random));
}
