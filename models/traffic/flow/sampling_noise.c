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

UsageNoise usage_noise_of(const ServerModel *model)
{
    const bool poisson = model->arrivals == ARRIVALS_POISSON;
    const double cv = model->cpu_per_request.cv;
    /* The cost of a Poisson number of requests has a variance of n (1 + cv^2) mean costs squared. */
    return (UsageNoise){
        .cv = cv, .count_sd = poisson, .cost_sd = sqrt(poisson + cv * cv), .many = MANY * (1 + cv * cv)};
}

static TrafficUsage with_errors(TrafficUsage used, double count_error, double cost_error)
{
    const double cpu_s = used.cpu_s + cost_error * (used.cpu_s / used.completed);
    return (TrafficUsage){.cpu_s = MAX(cpu_s, 0), .completed = used.completed + count_error};
}

G_GNUC_NO_INLINE static TrafficUsage sample_few(Random *random, const UsageNoise *noise, TrafficUsage used)
{
    const gsl_rng generator = random_as_gsl(random);
    const double count =
        noise->count_sd > 0 ? gsl_ran_poisson(&generator, MIN(used.expected, INT32_MAX)) : used.expected;
    return with_errors(used, count - used.expected, draw_cost(random, count, noise->cv) - used.expected);
}

TrafficUsage sampling_noise_usage(Random *random, const UsageNoise *noise, TrafficUsage used)
{
    if (used.expected < noise->many) {
        return used.expected > 0 ? sample_few(random, noise, used) : used;
    }
    const double error = sqrt(used.expected) * random_nearly_normal(random_bits(random));
    return with_errors(used, noise->count_sd * error, noise->cost_sd * error);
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
