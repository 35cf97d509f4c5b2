#include "sim/output/common/gap_output.h"
#include "sim/output/common/shared_json.h"
#include "sim/output/common/tier_output.h"
#include "sim/output/compare/compare_output.h"
#include "sim/output/compare/policy_text.h"
#include "sim/study/compare_workloads.h"

static json_t *of_differences(const Comparison *comparison, size_t index)
{
    json_t *object = json_object();
    for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
        const StatKind kind = COMPARED_STATS[column];
        const Difference difference = comparison_difference(comparison, index, kind);
        json_put(object, STATS[kind].field, json_of_difference(difference));
    }
    return object;
}

static json_t *of_effects(const Comparison *comparison, size_t index)
{
    static const char *const NAMES[] = {
        [EFFECT_UNKNOWN] = "unknown", [EFFECT_NOISE] = "noise", [EFFECT_BETTER] = "better",
        [EFFECT_WORSE] = "worse",     [EFFECT_MIXED] = "mixed", [EFFECT_REMOVED] = "removed"};
    const Spec *spec = comparison_at(comparison, 0)->spec;
    json_t *object = json_object();
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadEffect effect = comparison_effect(comparison, index, i);
        json_t *differences = json_object();
        for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
            const StatKind kind = COMPARED_STATS[column];
            json_put(differences, STATS[kind].field, json_of_difference(effect.of[kind]));
        }
        json_put(object, spec->workloads[i].name,
                 json_pack("{ss so}", "verdict", NAMES[effect.kind], "difference", differences));
    }
    return object;
}

static json_t *of_tiers(const Comparison *comparison, size_t index)
{
    const Candidate *candidate = comparison_at(comparison, index);
    g_autoptr(GArray) tiers = candidate_tiers(candidate);
    json_t *all = json_of_tiers(tiers);
    for (guint i = 0; tiers && i < tiers->len; i++) {
        const Tier *tier = &g_array_index(tiers, Tier, i);
        json_t *differences = index == 0 ? json_null() : json_object();
        for (TierStatKind kind = 0; index > 0 && kind < TIER_STAT_KINDS; kind++) {
            if (tier_has_stat(tier->role, kind)) {
                json_put(differences, TIER_STATS[kind].field,
                         json_of_difference(tiers_difference(comparison_at(comparison, 0)->tiers,
                                                             candidate->tiers, tier->name, kind)));
            }
        }
        json_put(json_object_get(all, tier->name), "difference", differences);
    }
    return all;
}

static json_t *of_misses(const Candidate *candidate)
{
    g_autoptr(GArray) misses = candidate_misses(candidate);
    json_t *array = json_array();
    for (guint i = 0; i < misses->len; i++) {
        const MissedBound *miss = &g_array_index(misses, MissedBound, i);
        json_t *object = json_of_bound(&miss->worst);
        json_put(object, "seeds_missed", json_count(miss->seeds));
        json_array_append_new(array, object);
    }
    return array;
}

json_t *json_of_comparison(const Comparison *comparison)
{
    json_t *candidates = json_array();
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        json_t *entry = json_of_candidate(candidate);
        g_autoptr(GPtrArray) changes = policy_text_changes(comparison, i);
        json_put(entry, "changes", json_sentences(changes));
        json_put(entry, "missed", of_misses(candidate));
        json_put(entry, "not_modelled", json_of_gaps(candidate->spec->not_modelled));
        json_put(entry, "control", json_boolean(i > comparison->policy_count));
        json_put(entry, "difference", i == 0 ? json_null() : of_differences(comparison, i));
        json_put(entry, "workloads", i == 0 ? json_null() : of_effects(comparison, i));
        json_put(entry, "tiers", of_tiers(comparison, i));
        json_put(entry, "findings", json_of_findings(candidate->example->findings));
        json_array_append_new(candidates, entry);
    }
    const Candidate *baseline = comparison_at(comparison, 0);
    g_autoptr(GPtrArray) assumptions = comparison_assumptions(comparison);
    json_t *object = json_heading("hpasim-compare/1", baseline->example->spec, baseline->example->engine,
                                  baseline->example->seed);
    json_put(object, "seeds", json_count(baseline->seeds));
    g_autoptr(GArray) gaps = comparison_gaps(comparison);
    json_put(object, "not_modelled", json_of_gaps(gaps));
    json_put(object, "candidates", candidates);
    json_put(object, "notes", json_sentences(comparison->notes));
    json_put(object, "assumptions", json_sentences(assumptions));
    return object;
}
