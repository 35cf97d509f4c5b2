/* A step as its plan has it, with the luck of its second. */
#include <float.h>

#include "models/traffic/flow/lookup_rows.h"

/* Even a constant load is planned anew now and then, which may refine its entries. */
#define PLAN_LIFETIME_S 60.0

/* The draws depend only on the second, so that two policies on one seed meet the same luck. */
static inline void begin_second(Lookup *lookup, int64_t second)
{
    const uint64_t first = random_mix(lookup->key + (uint64_t)second * RANDOM_GOLDEN_STEP);
    const uint64_t next = random_mix(first);
    lookup->second = second;
    lookup->count_draw = random_nearly_normal(first);
    lookup->congestion_draw = random_nearly_normal(next);
    lookup->rounding_draw = (double)((first ^ next) >> 48) * 0x1p-16;
    lookup->congestion =
        lookup->plan.kept * lookup->congestion + lookup->plan.renewed * lookup->congestion_draw;
}

/* One step can tilt only so far. The rest waits for the next, as a long queue takes its time to drain. */
static inline double draw_tilt(Lookup *lookup, double span_s)
{
    const double drawn = lookup->congestion_draw * lookup->plan.tilt_sd;
    const double wanted_s = lookup->tilt_owed + drawn * span_s;
    const double given_s =
        (fabs(wanted_s + span_s) - fabs(wanted_s - span_s)) / 2; /* clamped, without a branch */
    lookup->tilt_owed = wanted_s - given_s;
    return given_s / span_s;
}

/* Below LOOKUP_MANY_RPS a count is far from normal. By inversion. */
G_GNUC_NO_INLINE static double poisson_count(double mean, double uniform)
{
    double count = 0, chance = exp(-mean);
    while (uniform >= chance && chance > 0) {
        uniform -= chance;
        chance *= mean / ++count;
    }
    return count;
}

/* Returns how many of so many requests that is. */
static double refuse(Lookup *lookup, double count, TrafficTotals *totals)
{
    double refused = 0;
    for (guint i = 0; i < lookup->rows->len; i++) {
        const LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        const Server *server = &row->endpoint->server;
        if (!row->use) {
            lookup->refused_owed += count * row->endpoint->share * server->weight;
            const double whole = CLAMP(round(lookup->refused_owed), 0, count - refused);
            lookup->refused_owed -= whole;
            totals->failed_by[server_refusal(server)] += whole;
            refused += whole;
        }
    }
    totals->failed += refused;
    return refused;
}

void lookup_step(Lookup *lookup, Dispatcher *dispatcher, int64_t second, double span_s)
{
    if (lookup->rps == 0) {
        return;
    }
    if (second != lookup->second) {
        begin_second(lookup, second);
    }
    TrafficTotals *totals = &dispatcher->outcomes.totals;
    LookupPlan *plan = &lookup->plan;
    const SteadyMeans *sums = &plan->sums;
    const double rps = G_UNLIKELY(lookup->rps < LOOKUP_MANY_RPS) && plan->count_sd > 0
                           ? poisson_count(lookup->rps, lookup->rounding_draw + 0x1p-17)
                           : lookup->rps + lookup->count_draw * plan->count_sd;
    const double count = source_skip(&dispatcher->source, MAX(rps, 0) * span_s);
    double served = count, per_share = count;
    if (plan->refused_share > 0) {
        served -= refuse(lookup, count, totals);
        per_share = served / MAX(1 - plan->refused_share, DBL_EPSILON);
    }
    const double tilt = draw_tilt(lookup, span_s);
    for (guint i = 0; i < lookup->rows->len; i++) {
        LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        Endpoint *endpoint = row->endpoint;
        if (row->use) {
            const double requests = per_share * endpoint->share * endpoint->server.weight;
            const double expected = lookup->rps * endpoint->share * span_s;
            row->requests += requests;
            row->tilted += requests * tilt;
            totals->latency_sum_s += requests * (row->latency_s + tilt * row->tilt_s);
            totals->cpu_s += expected * endpoint->server.weight * row->cpu_s;
            endpoint->used.cpu_s += expected * row->cpu_s;
            endpoint->used.completed += expected;
            endpoint->used.expected += expected;
        }
    }
    totals->served += served;
    const double scaled_s = span_s * lookup->rps / plan->rps;
    totals->inflight_s += scaled_s * sums->latency_s * skewed(plan->inflight_skew, lookup->congestion);
    totals->busy_worker_s += scaled_s * sums->busy_worker_s;
    totals->throttled_s += scaled_s * sums->throttled_s;
    totals->periods += span_s * sums->periods;
    totals->throttled_periods += span_s * sums->throttled_periods;
    plan->span_s += span_s;
    plan->highest_rps = plan->span_s < PLAN_LIFETIME_S ? plan->highest_rps : 0;
}

void lookup_read_gauges(const Lookup *lookup, TrafficTotals *totals)
{
    const SteadyMeans *sums = &lookup->plan.sums;
    const double rounding = sums->inflight_variance > 0 ? lookup->rounding_draw : 0.5;
    const double scale = lookup->rps > 0 ? lookup->rps / lookup->plan.rps : 0;
    const double inflight = scale * sums->latency_s *
                            skewed(skew_of(sums->latency_s, sums->inflight_variance), lookup->congestion);
    const double waiting = scale * sums->waiting_s *
                           skewed(skew_of(sums->waiting_s, sums->waiting_variance), lookup->congestion);
    totals->inflight = (double)(int64_t)(inflight + rounding);
    totals->waiting = (double)(int64_t)(MIN(waiting, inflight) + rounding);
}
