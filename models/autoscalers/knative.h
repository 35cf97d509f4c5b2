/* Knative's pod autoscaler, as of Serving 1.23: a stable and a panic window over one number a second, and the
 * way down to zero. Time must not go back between calls; the spec may change. */
#pragma once

#include "models/autoscalers/knative_spec.h"

#define KNATIVE_TICK_MS (2 * SECOND_MS)

typedef struct Knative Knative;

/* The means over the two windows. `stable` is NAN if pods are scraped and that window has no data. */
typedef struct {
    double stable, panic;
} KnativeMeans;

/* One window's arithmetic. */
typedef struct {
    int64_t seconds;
    double mean;
    double ratio;   /* to the target */
    double wanted;  /* rounded up */
    double limited; /* by the two rates */
    int32_t pods;   /* raised to the activation scale */
} KnativeWindow;

/* The condition Active. */
typedef enum {
    KNATIVE_ACTIVATING, /* pods are wanted, and too few are ready */
    KNATIVE_ACTIVE,
    KNATIVE_INACTIVE,
} KnativePhase;

/* Where a revision is on its way down, once no pod is desired. */
typedef enum {
    KNATIVE_ZERO_NOT_DESIRED,
    KNATIVE_ZERO_ACTIVATING, /* its pods have until the progress deadline */
    KNATIVE_ZERO_ACTIVE,     /* it stays so for a stable window */
    KNATIVE_ZERO_INACTIVE,   /* the retention and grace periods run */
    KNATIVE_ZERO_REACHED,
} KnativeZeroStage;

typedef struct {
    /* These hold only if there is data; else `proposed` is -1. */
    double target;
    KnativeWindow stable, panic;
    int32_t ready;       /* at least 1 */
    double fewest, most; /* that the rates allow */
    double panic_ratio;  /* what the panic window wants, over `ready` */
    bool over_threshold;
    int32_t proposed;

    bool panicking;
    TimeMs panic_until_ms;
    int32_t delayed;        /* the highest proposal of the scale-down delay; without data, the last one */
    int32_t least, bounded; /* the minimum in force, and the count within the bounds */
    KnativeZeroStage zero;
    TimeMs zero_until_ms; /* when that stage ends */
    int32_t replicas;     /* to apply */
    double excess_burst_capacity;
    KnativePhase phase; /* afterwards */
    bool proxied;       /* the activator is in the path */
} KnativeDecision;

/* A `fresh` revision has yet to reach its initial scale. Another has been active for long, if it has
 * replicas.
 */
Knative *knative_new(bool fresh, int32_t replicas);
void knative_free(Knative *knative);

/* What one pod should carry. */
double knative_target(const KnativeSpec *spec);

/* The revision's total for one second. */
void knative_record(Knative *knative, const KnativeSpec *spec, int64_t second, double total);
KnativeMeans knative_means(const Knative *knative, const KnativeSpec *spec, int64_t second);

/* One run of the decider, and what the reconciler makes of it. */
KnativeDecision knative_decide(Knative *knative, const KnativeSpec *spec, TimeMs now_ms, KnativeMeans means,
                               int32_t replicas, int32_t ready);

/* The second that ends at `now_ms`. */
typedef struct {
    TimeMs now_ms;
    double total; /* in the metric's unit */
    bool busy;    /* some request was in flight */
    int32_t replicas, ready;
} KnativeSecond;

typedef struct {
    bool decided; /* the decider ran; else its part of `decision`, and `means`, are from its last run */
    TimeMs next_tick_ms;
    KnativeMeans means;
    const KnativeDecision *decision; /* until the next call */
} KnativeOutcome;

/* All that happens in a second: it is recorded if a scrape or the activator reports it, the decider runs on
 * its tick or for a request that finds no pod desired, and the reconciler follows. */
KnativeOutcome knative_pass_second(Knative *knative, const KnativeSpec *spec, KnativeSecond second);
