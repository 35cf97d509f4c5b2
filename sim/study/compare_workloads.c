#include "sim/study/compare_workloads.h"

#include "sim/spec/gaps.h"

static EffectKind judge(const Difference *of, size_t seeds)
{
    static const StatKind JUDGED[] = {STAT_COST, STAT_P95, STAT_FAILED};
    bool lower = false, higher = false;
    for (size_t i = 0; i < G_N_ELEMENTS(JUDGED); i++) {
        lower |= of[JUDGED[i]].change == CHANGE_LOWER;
        higher |= of[JUDGED[i]].change == CHANGE_HIGHER;
    }
    if (lower) {
        return higher ? EFFECT_MIXED : EFFECT_BETTER;
    }
    if (higher) {
        return EFFECT_WORSE;
    }
    return seeds > 1 ? EFFECT_NOISE : EFFECT_UNKNOWN;
}

WorkloadEffect comparison_effect(const Comparison *comparison, size_t candidate, size_t workload)
{
    const Candidate *baseline = comparison_at(comparison, 0);
    const char *name = baseline->spec->workloads[workload].name;
    const Stats *before = candidate_workload_stats(baseline, name);
    const Stats *after = candidate_workload_stats(comparison_at(comparison, candidate), name);
    WorkloadEffect effect;
    for (StatKind kind = 0; kind < STAT_KINDS; kind++) {
        effect.before[kind] = stats_spread(before, baseline->seeds, kind).mean;
        effect.of[kind] = after ? stats_difference(before, after, baseline->seeds, kind)
                                : (Difference){CHANGE_UNKNOWN, NAN, NAN};
    }
    effect.kind = after ? judge(effect.of, baseline->seeds) : EFFECT_REMOVED;
    const Spec *changed = comparison_at(comparison, candidate)->spec;
    if (after && (gaps_withhold(baseline->spec, &baseline->spec->workloads[workload]) ||
                  gaps_withhold(changed, spec_workload_named(changed, name)))) {
        effect.kind = EFFECT_UNKNOWN;
    }
    return effect;
}
