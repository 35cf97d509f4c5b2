/* Random streams. A stream is keyed by the run's seed, an owner (a workload's name, say) and a purpose, so
 * what one part of a run draws never shifts what another gets. The generator is xoshiro256+ (Blackman and
 * Vigna): hot loops draw from it inline, and GSL's distributions draw from the same state. */
#pragma once

#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdint.h>

/* 2^64 over the golden ratio: what SplitMix64 adds from one draw to the next. */
#define RANDOM_GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

typedef struct {
    uint64_t state[4];
} Random;

uint64_t random_key(uint64_t seed, const char *owner, const char *purpose);
Random random_stream(uint64_t key);

/* A view of `random` for GSL's functions. It owns nothing, and is valid while `random` stays in place. */
gsl_rng random_as_gsl(Random *random);

/* Of mean 0 and standard deviation 1. */
double random_normal(Random *random);

/* Scrambles 64 bits (the SplitMix64 finaliser), for draws that are looked up by index. */
static inline uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* The lowest three bits are weak: take what you need from the top. */
static inline uint64_t random_bits(Random *random)
{
    uint64_t *s = random->state;
    const uint64_t result = s[0] + s[3];
    const uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = (s[3] << 45) | (s[3] >> 19);
    return result;
}

/* In [0, 1). */
static inline double random_uniform(Random *random)
{
    return (double)(int64_t)(random_bits(random) >> 11) * 0x1.0p-53;
}

/* In [0, bound). */
static inline uint32_t random_below(Random *random, uint32_t bound)
{
    return (uint32_t)(((random_bits(random) >> 32) * bound) >> 32);
}

enum {
    RANDOM_LAYERS = 256
};

/* For random_exponential alone. */
extern const double RANDOM_LAYER_WIDTHS[RANDOM_LAYERS + 1];
double random_exponential_at_edge(Random *random, uint32_t layer, double x);

/* Of mean 1. */
static inline double random_exponential(Random *random)
{
    const uint64_t bits = random_bits(random);
    const uint32_t layer = (uint32_t)(bits >> 56);
    const double x = (double)(int64_t)(bits << 8 >> 11) * 0x1.0p-53 * RANDOM_LAYER_WIDTHS[layer];
    if (__builtin_expect(x < RANDOM_LAYER_WIDTHS[layer + 1], 1)) {
        return x;
    }
    Random copy = *random; /* so that a caller's own copy can stay in registers */
    const double at_edge = random_exponential_at_edge(&copy, layer, x);
    *random = copy;
    return at_edge;
}

/* Of mean 0 and standard deviation 1, and nearly normal out to 3 of them: the sum of the four 16-bit uniform
 * draws in `bits`. For noise that is summed or averaged, where it is much cheaper than random_normal. */
static inline double random_nearly_normal(uint64_t bits)
{
    const uint64_t pairs =
        (bits & UINT64_C(0x0000ffff0000ffff)) + (bits >> 16 & UINT64_C(0x0000ffff0000ffff));
    const int32_t sum = (int32_t)((pairs & UINT32_MAX) + (pairs >> 32)) - 2 * UINT16_MAX;
    return sum * (1.7320508075688772 / 65536);
}
