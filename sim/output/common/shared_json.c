#include "sim/output/common/shared_json.h"

#include "sim/output/common/gap_output.h"
#include "sim/output/common/names.h"
#include "sim/output/common/stat_text.h"

json_t *json_heading(const char *format, const Spec *spec, TrafficEngine engine, uint64_t seed)
{
    json_t *object = json_document(format);
    json_put(object, "kubernetes", json_sprintf("1.%d", spec->kubernetes.minor));
    json_put(object, "engine", json_string(engine_name(engine)));
    json_put(object, "seed", json_count(seed));
    json_put(object, "duration_s", json_number_or_null(time_to_s(spec->duration_ms)));
    json_put(object, "not_modelled", json_of_gaps(spec->not_modelled));
    return object;
}

static json_t *json_of_fix_run(const FixRun *run)
{
    return json_pack("{so so so so sb}", "failed", json_number_or_null(run->failed_share), "failed_requests",
                     json_number_or_null(run->failed), "p95_s", json_number_or_null(run->p95_s), "cost",
                     json_number_or_null(run->cost), "meets", run->meets);
}

json_t *json_of_findings(const GPtrArray *findings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        json_t *object = json_object();
        json_put(object, "code", json_string(finding->code));
        json_put(object, "level", json_string(finding_level_name(finding->level)));
        json_put(object, "workload", json_text(finding->workload));
        json_put(object, "message", json_text(finding->message));
        json_put(object, "start_s", json_number_or_null(finding->start_s));
        const Finding *cause = finding->caused_by;
        json_put(object, "caused_by", json_text(cause ? cause->code : NULL));
        json_put(object, "caused_by_workload", json_text(cause ? cause->workload : NULL));
        g_autofree char *fix = finding_fix_text(finding);
        json_put(object, "fix", json_text(fix));
        json_t *settings = json_array();
        for (char **setting = finding->settings; *setting; setting++) {
            json_array_append_new(settings, json_text(*setting));
        }
        json_put(object, "try", settings);
        json_put(object, "tried", finding->tried ? json_of_fix_run(finding->tried) : json_null());
        json_array_append_new(array, object);
    }
    return array;
}

void json_put_spreads(json_t *object, const Spread of[STAT_KINDS])
{
    json_t *spreads = json_object();
    for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
        const StatKind kind = COMPARED_STATS[column];
        json_put(object, STATS[kind].field, json_number_or_null(of[kind].mean));
        json_put(spreads, STATS[kind].field,
                 json_pack("{so so so}", "sd", json_number_or_null(of[kind].sd), "min",
                           json_number_or_null(of[kind].min), "max", json_number_or_null(of[kind].max)));
    }
    json_put(object, "spread", spreads);
}

json_t *json_of_candidate(const Candidate *candidate)
{
    json_t *object = json_object();
    json_put(object, "name", json_text(candidate->name));
    json_put(object, "settings", candidate->settings ? json_of_value(candidate->settings) : json_object());
    json_put(object, "meets", json_boolean(candidate_meets(candidate)));
    json_put(object, "unknown", json_boolean(gaps_withhold_verdict(candidate->spec)));
    json_put(object, "seeds_met", json_count(candidate_seeds_met(candidate)));
    Spread of[STAT_KINDS];
    for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
        const StatKind kind = COMPARED_STATS[column];
        of[kind] = candidate_spread(candidate, kind);
    }
    json_put_spreads(object, of);
    json_put(
        object, "cost_month",
        json_number_or_null(cost_per_month(of[STAT_COST].mean, time_to_s(candidate->spec->duration_ms))));
    return object;
}

json_t *json_of_difference(Difference difference)
{
    return json_pack("{ss so so}", "change", change_name(difference.change), "mean",
                     json_number_or_null(difference.mean), "margin", json_number_or_null(difference.margin));
}

json_t *json_of_bound(const Expectation *bound)
{
    json_t *object =
        json_pack("{ss so}", "name", STATS[bound->kind].key, "workload", json_text(bound->workload));
    if (bound->judged && !bound->workload) {
        json_put(object, "worst_workload", json_text(bound->judged));
    }
    json_put(object, "limit", json_number_or_null(bound->limit));
    json_put(object, "value", json_number_or_null(bound->value));
    return object;
}
