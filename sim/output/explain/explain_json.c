#include "sim/output/common/shared_json.h"
#include "sim/output/explain/explain_output.h"
#include "sim/record/recorders.h"

static void put_costs(json_t *object, const Episode *episode)
{
    json_put(object, "lag_s", json_number_or_null(episode->lag_s));
    if (episode->surplus) {
        json_put(object, "spare_pod_s", json_number_or_null(episode->spare_pod_s));
    } else {
        json_put(object, "failed", json_number_or_null(episode->failed));
        json_put(object, "slow", json_number_or_null(episode->slow));
    }
}

static json_t *json_of_remedy(const Explanation *explanation, const Episode *episode)
{
    for (guint i = 0; i < explanation->worst->len; i++) {
        const Remedy *remedy = &g_array_index(explanation->remedies, Remedy, i);
        if (explanation->worst->pdata[i] == episode && remedy->setting) {
            json_t *object = json_object();
            json_put(object, "setting", json_text(remedy->setting));
            put_costs(object, &remedy->after);
            json_put(object, "run_lag_s", json_number_or_null(remedy->all_after.lag_s));
            json_put(object, "run_cost", json_number_or_null(remedy->cost));
            json_put(object, "run_failed", json_number_or_null(remedy->failed));
            return object;
        }
    }
    return json_null();
}

static json_t *json_of_episode(const Explanation *explanation, const Episode *episode)
{
    static const char *const ENDS[] = {[EPISODE_CAUGHT_UP] = "caught_up",
                                       [EPISODE_LOAD_MOVED] = "load_moved",
                                       [EPISODE_UNFINISHED] = "unfinished"};
    json_t *object = json_object(), *stages = json_object();
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        json_put(stages, STAGE_NAMES[stage], json_number_or_null(episode->stage_s[stage]));
    }
    json_put(object, "workload", json_text(episode->workload));
    json_put(object, "start_s", json_number_or_null(episode->start_s));
    put_costs(object, episode);
    if (!episode->surplus) {
        json_put(object, "slow_over_s", json_number_or_null(episode->slow_over_s));
        json_put(object, "requests", json_number_or_null(episode->requests));
    }
    json_put(object, "end", json_text(ENDS[episode->end]));
    json_put(object, "ready_before", json_integer(episode->ready_before));
    json_put(object, "ready_after", json_integer(episode->ready_after));
    json_put(object, "needed", json_integer(episode->needed));
    json_put(object, "stages", stages);
    json_put(object, "remedy", json_of_remedy(explanation, episode));
    return object;
}

static json_t *json_of_episodes(const Explanation *explanation, const GArray *episodes)
{
    const char *picked = explanation->result->spec->picked;
    json_t *list = json_array();
    for (guint i = 0; i < episodes->len; i++) {
        const Episode *episode = &g_array_index(episodes, Episode, i);
        if (!picked || g_str_equal(picked, episode->workload)) {
            json_array_append_new(list, json_of_episode(explanation, episode));
        }
    }
    return list;
}

json_t *json_of_explanation(const Explanation *explanation)
{
    const Result *result = explanation->result;
    json_t *object = json_heading("hpasim-explain/1", result->spec, result->engine, result->seed);
    json_put(object, "step_s", json_number_or_null(time_to_s(episodes_step_ms(result->spec))));
    json_put(object, "run_cost", json_number_or_null(result->cost));
    json_put(object, "run_failed", json_number_or_null(remedies_failed_requests(result)));
    json_put(object, "episodes", json_of_episodes(explanation, result->episodes));
    json_put(object, "scale_downs", json_of_episodes(explanation, result->scale_downs));
    json_put(object, "assumptions", json_sentences(result->assumptions));
    return object;
}
