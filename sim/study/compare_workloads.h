/* What a policy does to each workload, judged by its cost, p95 latency and failures. */
#pragma once

#include "sim/study/compare.h"

typedef enum {
    EFFECT_UNKNOWN, /* one seed cannot tell */
    EFFECT_NOISE,   /* no stat differs by more than the noise */
    EFFECT_BETTER,  /* one is lower, and none higher */
    EFFECT_WORSE,
    EFFECT_MIXED,
    EFFECT_REMOVED,
} EffectKind;

typedef struct {
    EffectKind kind;
    double before[STAT_KINDS]; /* the baseline's means */
    Difference of[STAT_KINDS];
} WorkloadEffect;

/* `workload` is an index into the baseline's spec. */
WorkloadEffect comparison_effect(const Comparison *comparison, size_t candidate, size_t workload);
