#include "models/base/random.h"

#include <gsl/gsl_randist.h>
#include <stddef.h>

static uint64_t absorb(uint64_t key, const char *text)
{
    do {
        key = random_mix(key + RANDOM_GOLDEN_STEP + (unsigned char)*text);
    } while (*text++);
    return key;
}

uint64_t random_key(uint64_t seed, const char *owner, const char *purpose)
{
    return absorb(absorb(random_mix(seed), owner), purpose);
}

Random random_stream(uint64_t key)
{
    Random random;
    for (size_t i = 0; i < 4; i++) {
        key += RANDOM_GOLDEN_STEP;
        random.state[i] = random_mix(key);
    }
    return random;
}

static void set_for_gsl(void *state, unsigned long key)
{
    *(Random *)state = random_stream(key);
}

static unsigned long bits_for_gsl(void *state)
{
    return (unsigned long)(random_bits(state) >> 32);
}

static double uniform_for_gsl(void *state)
{
    return random_uniform(state);
}

gsl_rng random_as_gsl(Random *random)
{
    static const gsl_rng_type type = {"xoshiro256+", UINT32_MAX,     0, sizeof(Random), set_for_gsl,
                                      bits_for_gsl,  uniform_for_gsl};
    return (gsl_rng){.type = &type, .state = random};
}

double random_normal(Random *random)
{
    const gsl_rng generator = random_as_gsl(random);
    return gsl_ran_gaussian_ziggurat(&generator, 1);
}
