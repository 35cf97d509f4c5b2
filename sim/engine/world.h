/* The state of a run, shared by the adapters in this folder and by nothing outside it.
 *
 * Each controller's adapter reads this state, calls its model and applies the decision. Controllers never
 * call each other, so their conflicts emerge unaided. */
#pragma once

#include "models/base/random.h"
#include "sim/engine/clock.h"
#include "sim/engine/hooks.h"

typedef struct Pressure Pressure;

/* The stretch of the scenario's events that holds every `metrics_outage` under way. */
typedef struct {
    const TimedEvent *first, *end;
    TimeMs until_ms;
} MetricsOutages;

struct World {
    const Spec *spec; /* the version in force */
    uint64_t seed;
    TrafficEngine engine;
    Clock clock;
    Workload *workloads;
    size_t workload_count;
    Traffic **dependencies; /* as in the spec */
    Nodes *nodes;
    Pressure *pressure;
    MetricsOutages outages;
    QuotaAmounts *quota_used; /* by namespace */
    size_t pod_count;
    int64_t request_allowance; /* what is left of LIMIT_REQUESTS_KEPT */
    GArray *script_sessions;
    int32_t table_requests; /* see TrafficSetup */
    Histogram *latencies;   /* scratch */
    GPtrArray *subscribers; /* of const Hooks */
    const Observer *observers;
    size_t observer_count;
    GError *error; /* ends the run */
};

/* For the rest of the run. A second subscription of the same hooks does nothing. */
void world_subscribe(World *world, const Hooks *hooks);

/* Calls that member of every subscriber's Hooks. */
#define WORLD_NOTIFY(world, hook, ...)                                                                       \
    do {                                                                                                     \
        const GPtrArray *subscribers_ = (world)->subscribers;                                                \
        for (guint i_ = 0; i_ < subscribers_->len; i_++) {                                                   \
            const Hooks *hooks_ = subscribers_->pdata[i_];                                                   \
            if (hooks_->hook) {                                                                              \
                hooks_->hook(__VA_ARGS__);                                                                   \
            }                                                                                                \
        }                                                                                                    \
    } while (0)

/* Tells the observers, with the time filled in. */
void world_announce(World *world, Event event);

/* Ends the run as bad input. */
void world_fail(World *world, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The time of the first of a loop's ticks: `phase_ms`, or if that is PHASE_RANDOM a whole second of the
 * period that depends on nothing but the seed and the two names. */
TimeMs world_phase_ms(const World *world, TimeMs phase_ms, TimeMs period_ms, const char *owner,
                      const char *purpose);
