#include "models/autoscalers/scaled_job.h"

#include <glib.h>
#include <math.h>

/* Keeps whatever a trigger or a manifest says within an int64_t. */
#define LARGEST 1e15

/* IsScaledJobActive: only active triggers count, and `max` and `min` go by the length. */
static ScaledJobDecision combine(const ScaledJobRules *rules, const JobTriggerReading *readings, size_t count)
{
    const bool adds = rules->triggers == JOB_TRIGGERS_AVG || rules->triggers == JOB_TRIGGERS_SUM;
    double length = 0, wanted = 0, active = 0;
    for (const JobTriggerReading *reading = readings; reading < readings + count; reading++) {
        if (!reading->active) {
            continue;
        }
        const double own = fmin(reading->length / reading->target, rules->most_scaled);
        const bool wins =
            rules->triggers == JOB_TRIGGERS_MIN ? reading->length < length : reading->length > length;
        if (adds) {
            length += reading->length;
            wanted += own;
        } else if (active == 0 || wins) {
            length = reading->length;
            wanted = own;
        }
        active++;
    }
    const double sharers = rules->triggers == JOB_TRIGGERS_AVG ? fmax(active, 1) : 1;
    return (ScaledJobDecision){.active = active > 0 || rules->min_jobs > 0,
                               .length = (int64_t)ceil(fmin(length / sharers, LARGEST)),
                               .wanted = (int64_t)ceil(fmin(wanted / sharers, rules->most_scaled))};
}

/* GetEffectiveMaxScale. The Jobs of the minimum do not count as running. */
static int64_t allowed_by_strategy(const ScaledJobRules *rules, int64_t wanted, JobCounts jobs)
{
    const int64_t running = jobs.running - rules->min_jobs, most = rules->most_scaled;
    const double counted = (double)running * rules->running_share;
    switch (rules->strategy) {
    case JOB_STRATEGY_DEFAULT:
        return wanted - running;
    case JOB_STRATEGY_CUSTOM:
        return MIN(wanted - rules->deduction - (int64_t)CLAMP(counted, -LARGEST, LARGEST), most);
    case JOB_STRATEGY_ACCURATE:
        return wanted + running - jobs.pending > most ? most - running : wanted - jobs.pending;
    case JOB_STRATEGY_EAGER:
        return MIN(most - running - jobs.pending, wanted);
    }
    g_assert_not_reached();
}

ScaledJobDecision scaled_job_decide(const ScaledJobRules *rules, const JobTriggerReading *readings,
                                    size_t count, JobCounts jobs)
{
    ScaledJobDecision decision = combine(rules, readings, count);
    decision.below_minimum = jobs.running < rules->min_jobs;
    if (decision.below_minimum) {
        decision.allowed = decision.created = rules->min_jobs - jobs.running;
        return decision;
    }
    const int64_t allowed = allowed_by_strategy(rules, decision.wanted, jobs);
    const int64_t most = rules->strategy == JOB_STRATEGY_EAGER ? rules->most_scaled : decision.length;
    decision.allowed = MAX(allowed, 0);
    decision.created = decision.active ? MIN(decision.allowed, most) : 0;
    return decision;
}
