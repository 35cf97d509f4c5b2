#include "sim/study/seed_noise.h"

#include "sim/spec/gaps.h"

enum {
    OTHER_SEEDS = 2
};

/* The factor by which a value must be clear of its limit for one seed to settle it. */
static const double CLEAR[BOUNDED_STATS] = {
    [STAT_P50] = 1.1,   [STAT_P95] = 1.25,      [STAT_P99] = 1.25,
    [STAT_FAILED] = 3,  [STAT_BACKLOG] = 1.25,  [STAT_SCALE_EVENTS] = 1.25,
    [STAT_COST] = 1.05, [STAT_REPLICAS] = 1.25, [STAT_NODES] = 1.25};

/* Of a latency. It is the same on every seed, so no further one shows it (docs/traffic.md). */
#define FLOW_ERROR 1.03

/* So few failures may well be none on another seed. */
#define FEW_FAILURES 5

static bool is_within(const Expectation *expectation, double factor)
{
    return expectation->value * factor > expectation->limit &&
           expectation->value < expectation->limit * factor;
}

static bool is_close(const Result *result, const Expectation *expectation)
{
    return is_within(expectation, CLEAR[expectation->kind]) ||
           (expectation->kind == STAT_FAILED && !expectation->met && !expectation->idle &&
            result->failed <= FEW_FAILURES);
}

static Expectation *expectation_at(const Result *result, guint index)
{
    return &g_array_index(result->expectations, Expectation, index);
}

/* A clear miss settles the verdict, however close the others are. */
static bool verdict_is_close(const Result *result)
{
    bool close = false;
    for (guint i = 0; i < result->expectations->len; i++) {
        const Expectation *expectation = expectation_at(result, i);
        if (is_close(result, expectation)) {
            close = true;
        } else if (!expectation->met) {
            return false;
        }
    }
    return close;
}

/* Returns whether that seed gives the other verdict. */
static bool add_seed(Result *result, uint64_t seed)
{
    const RecordOptions plan = {.engine = result->engine == TRAFFIC_FLOW ? ENGINE_FLOW : ENGINE_REQUESTS,
                                .seed = seed};
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Result) other = result_of_run(result->spec, &plan, &refusal);
    for (guint i = 0; other && i < result->expectations->len; i++) {
        Expectation *own = expectation_at(result, i);
        const Expectation *theirs = expectation_at(other, i);
        own->other_seeds++;
        own->lowest = fmin(own->lowest, theirs->value);
        own->highest = fmax(own->highest, theirs->value);
        own->within_noise |= other->meets != result->meets && theirs->met != own->met;
    }
    return other && other->meets != result->meets;
}

void seed_noise_judge(Result *result)
{
    if (gaps_withhold_verdict(result->spec) || !verdict_is_close(result)) {
        return;
    }
    bool by_tables = false, all_misses_by_tables = true;
    for (guint i = 0; i < result->expectations->len; i++) {
        Expectation *expectation = expectation_at(result, i);
        expectation->lowest = expectation->highest = expectation->value;
        expectation->within_noise = result->engine == TRAFFIC_FLOW && stat_is_latency(expectation->kind) &&
                                    is_within(expectation, FLOW_ERROR);
        by_tables |= expectation->within_noise;
        all_misses_by_tables &= expectation->met || expectation->within_noise;
    }
    if (by_tables && all_misses_by_tables) {
        return;
    }
    for (guint i = 0; i < result->expectations->len; i++) {
        expectation_at(result, i)->within_noise = false;
    }
    for (uint64_t nth = 1; nth <= OTHER_SEEDS && !add_seed(result, result->seed + nth); nth++) {
    }
}
