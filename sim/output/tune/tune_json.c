#include "sim/output/common/names.h"
#include "sim/output/common/shared_json.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/tune/tune_output.h"
#include "sim/output/tune/tune_text.h"

#define FORMAT "hpasim-tune/1"

static json_t *of_confirmed(const Candidate *candidate, const TuneHeadroom *headroom)
{
    if (!candidate) {
        return json_null();
    }
    json_t *object = json_of_candidate(candidate);
    json_put(object, "load_scale", json_number_or_null(headroom->scale));
    json_put(object, "load_scale_at_least", json_boolean(headroom->at_least));
    json_put(object, "findings", json_of_findings(candidate->example->findings));
    return object;
}

static json_t *of_candidates(const Tuning *tuning)
{
    json_t *array = json_array();
    for (guint i = 0; i < tuning->candidates->len; i++) {
        const Candidate *candidate = tuning->candidates->pdata[i];
        json_t *object = json_of_candidate(candidate);
        json_put(object, "stopped", json_boolean(candidate->stopped));
        if (candidate->stopped) {
            json_put(object, "seeds_met", json_null());
        }
        json_put(object, "on_front", json_boolean(g_ptr_array_find(tuning->front, candidate, NULL)));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *of_effects(const GArray *effects)
{
    json_t *array = json_array();
    for (guint i = 0; effects && i < effects->len; i++) {
        const TuneEffect *effect = &g_array_index(effects, TuneEffect, i);
        json_t *back = effect->valid ? json_object() : json_null();
        for (size_t column = 0; effect->valid && column < COMPARED_STAT_COUNT; column++) {
            const StatKind kind = COMPARED_STATS[column];
            json_put(back, STATS[kind].field, json_of_difference(effect->back[kind]));
        }
        json_array_append_new(array, json_pack("{so so sb so}", "path", json_text(effect->path), "value",
                                               json_of_value(effect->value), "needed",
                                               !effect->valid || effect->needed, "taken_back", back));
    }
    return array;
}

static json_t *of_missed(const GArray *missed)
{
    json_t *array = json_array();
    for (guint i = 0; missed && i < missed->len; i++) {
        json_array_append_new(array, json_of_bound(&g_array_index(missed, Expectation, i)));
    }
    return array;
}

static const char *const FLAW_NAMES[FLAW_KINDS] = {
    [FLAW_MEMORY] = "memory_below_use", [FLAW_CPU] = "cpu_below_use",
    [FLAW_AT_MAXIMUM] = "at_maximum",   [FLAW_SCALE_EVENTS] = "more_scale_events",
    [FLAW_DRILL] = "failed_drill",      [FLAW_MEMORY_HOLDS] = "memory_holds_replicas",
};

static json_t *of_rejected(const Tuning *tuning)
{
    json_t *object = json_object();
    for (FlawKind kind = FLAW_NONE + 1; kind < FLAW_KINDS; kind++) {
        json_put(object, FLAW_NAMES[kind], json_count(tuning->rejected[kind]));
    }
    return object;
}

static json_t *of_score(const DrillScore *score)
{
    return json_pack("{sb so so}", "meets", score->meets, "p95_s", json_number_or_null(score->p95_s),
                     "failed", json_number_or_null(score->failed));
}

static json_t *of_drills(const Tuning *tuning)
{
    static const char *const NAMES[DRILL_KINDS] = {[DRILL_STEEP_RISE] = "steep_rise",
                                                   [DRILL_ROLLOUT] = "rollout",
                                                   [DRILL_LOSS] = "loss",
                                                   [DRILL_MORE_CPU] = "more_cpu"};
    json_t *array = json_array();
    for (DrillKind kind = 0; kind < DRILL_KINDS; kind++) {
        const TuneDrill *drill = &tuning->drills[kind];
        if (drill->what) {
            json_array_append_new(array,
                                  json_pack("{ss ss sb so so}", "name", NAMES[kind], "what", drill->what,
                                            "passed", drill->chosen.passes, "today", of_score(&drill->today),
                                            "tuned", of_score(&drill->chosen)));
        }
    }
    return array;
}

static json_t *of_search(const Tuning *tuning)
{
    json_t *object = json_pack("{ss so so so}", "engine", engine_name(tuning->engine), "seeds",
                               json_count(tuning->search_seeds), "paths", json_sentences(tuning->paths),
                               "invalid", json_count(tuning->invalid));
    json_put(object, "rejected", of_rejected(tuning));
    json_put(object, "duration_s", json_number_or_null(time_to_s(tuning->searched_ms)));
    json_put(object, "held_out_s", json_number_or_null(time_to_s(tuning->held_out_ms)));
    return object;
}

static void put_answer(json_t *object, const Tuning *tuning, const Patch *patch)
{
    g_autoptr(GPtrArray) gates = tune_gate_warnings(tuning);
    g_autoptr(GPtrArray) limits = tune_service_limits(tuning);
    g_autofree char *flags = tune_made_up_flags(tuning);
    json_put(object, "missed", of_missed(tuning->missed));
    json_put(object, "rejected_for", json_text(FLAW_NAMES[tuning->flaw]));
    json_put(object, "drills", of_drills(tuning));
    json_put(object, "effects", of_effects(tuning->effects));
    json_put_patch(object, patch);
    json_put(object, "feature_gates", json_sentences(gates));
    json_put(object, "made_up_load_flags", json_text(flags));
    json_put(object, "service_limits", json_sentences(limits));
}

json_t *json_of_tuning(const Tuning *tuning, const Patch *patch)
{
    const Candidate *shown = tuning->partial ? tune_today(tuning) : tuning_chosen(tuning);
    json_t *object = json_heading(FORMAT, shown->spec, tuning->engine,
                                  tuning->partial ? tuning->search_seed : tuning->confirm_seed);
    g_autofree char *headline = tune_headline(tuning);
    json_put(object, "seeds", json_count(shown->seeds));
    json_put(object, "partial", json_boolean(tuning->partial));
    json_put(object, "headline", json_text(headline));
    json_put(object, "goal", json_string(tuning->goal_is_baseline ? "baseline" : "expect"));
    json_put(object, "baseline", of_confirmed(tuning->baseline, &tuning->baseline_headroom));
    json_put(object, "best", of_confirmed(tuning->best, &tuning->best_headroom));
    json_put(object, "nearest", of_confirmed(tuning->nearest, &tuning->best_headroom));
    if (!tuning->partial) {
        put_answer(object, tuning, patch);
    }
    json_put(object, "notes", json_sentences(tuning->notes));
    json_put(object, "assumptions", json_sentences(shown->spec->assumptions));
    json_put(object, "search", of_search(tuning));
    json_put(object, "candidates", of_candidates(tuning));
    return object;
}
