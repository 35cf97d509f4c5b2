/* Why settings that meet the goal may still be no answer. Plain data. */
#pragma once

#include <stdbool.h>

typedef enum {
    FLAW_NONE,
    FLAW_MEMORY,       /* a request is below what a pod uses at its peak */
    FLAW_CPU,          /* a request is below what the pods use in their busiest five minutes */
    FLAW_MEMORY_HOLDS, /* memory would keep an HPA from coming back down to its minimum */
    FLAW_AT_MAXIMUM,   /* an autoscaler sits at its maximum */
    FLAW_SCALE_EVENTS, /* there are more than today */
    FLAW_DRILL,
    FLAW_KINDS,
} FlawKind;

typedef struct {
    FlawKind kind;
    double ratio; /* of the figure to what is allowed; over 1 */
} Flaw;

typedef enum {
    DRILL_STEEP_RISE,
    DRILL_ROLLOUT,
    DRILL_LOSS, /* of a pod or, with a cluster, a node */
    DRILL_MORE_CPU,
    DRILL_KINDS,
} DrillKind;

/* How some settings did in one drill. The figures are means over the seeds. */
typedef struct {
    bool meets;  /* the goal's bounds on service, in every seed */
    bool passes; /* each bound is met, or missed by no more than with today's settings */
    double p95_s, failed;
} DrillScore;
