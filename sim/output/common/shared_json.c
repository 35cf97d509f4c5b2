#include "sim/output/common/shared_json.h"

#include "sim/output/common/names.h"

json_t *json_heading(const char *format, const Spec *spec, TrafficEngine engine, uint64_t seed)
{
    json_t *object = json_document(format);
    json_put(object, "kubernetes", json_sprintf("1.%d", spec->kubernetes.minor));
    json_put(object, "engine", json_string(engine_name(engine)));
    json_put(object, "seed", json_count(seed));
    json_put(object, "duration_s", json_number_or_null(time_to_s(spec->duration_ms)));
    return object;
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
        json_put(object, "fix", json_text(finding->fix));
        json_array_append_new(array, object);
    }
    return array;
}

void json_put_spreads(json_t *object, const Spread of[STAT_KINDS])
{
    json_t *spreads = json_object();
    for (StatKind kind = 0; kind < STAT_KINDS; kind++) {
        json_put(object, STAT_NAMES[kind], json_number_or_null(of[kind].mean));
        json_put(spreads, STAT_NAMES[kind],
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
    json_put(object, "seeds_met", json_count(candidate_seeds_met(candidate)));
    Spread of[STAT_KINDS];
    for (StatKind kind = 0; kind < STAT_KINDS; kind++) {
        of[kind] = candidate_spread(candidate, kind);
    }
    json_put_spreads(object, of);
    return object;
}

json_t *json_of_difference(Difference difference)
{
    return json_pack("{ss so so}", "change", change_name(difference.change), "mean",
                     json_number_or_null(difference.mean), "margin", json_number_or_null(difference.margin));
}
