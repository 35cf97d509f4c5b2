#include "sim/output/common/shared_json.h"
#include "sim/output/explain/explain_output.h"
#include "sim/record/episode_chain.h"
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
    json_t *list = json_array();
    for (guint i = 0; i < episodes->len; i++) {
        const Episode *episode = &g_array_index(episodes, Episode, i);
        if (explain_covers(explanation->result->spec, episode->workload, episode->surplus)) {
            json_array_append_new(list, json_of_episode(explanation, episode));
        }
    }
    return list;
}

/* Of the worst shortage; null if no other follows or precedes it. */
static json_t *json_of_chain(const Explanation *explanation)
{
    const Episode *worst = explanation->worst->len > 0 ? explanation->worst->pdata[0] : NULL;
    g_autoptr(GArray) chain = worst && !worst->surplus ? episode_chain(explanation->result, worst) : NULL;
    if (!chain || chain->len < 2) {
        return json_null();
    }
    json_t *object = json_object(), *links = json_array();
    for (guint i = 0; i < chain->len; i++) {
        const ChainLink *link = &g_array_index(chain, ChainLink, i);
        json_t *one = json_object();
        json_put(one, "workload", json_text(link->episode->workload));
        json_put(one, "start_s", json_number_or_null(link->episode->start_s));
        json_put(one, "added_s", json_number_or_null(link->added_s));
        json_put(one, "upstream_s", json_number_or_null(link->episode->stage_s[STAGE_UPSTREAM]));
        json_array_append_new(links, one);
    }
    json_put(object, "lag_s", json_number_or_null(episode_chain_lag_s(chain)));
    json_put(object, "links", links);
    return object;
}

static json_t *json_of_calls(const GArray *path)
{
    json_t *list = json_array();
    for (guint i = 0; i < path->len; i++) {
        const SlowCall *call = &g_array_index(path, SlowCall, i);
        json_t *one = json_object();
        json_put(one, "from", json_text(call->from));
        json_put(one, "to", json_text(call->to));
        json_put(one, "mean_s", json_number_or_null(call->mean_s));
        json_put(one, "unloaded_s", json_number_or_null(call->unloaded_s));
        json_put(one, "failed_share", json_number_or_null(call->failed_share));
        json_array_append_new(list, one);
    }
    return list;
}

static json_t *json_of_slow_through(const Result *result)
{
    const Spec *spec = result->spec;
    json_t *list = json_array();
    for (size_t i = 0; i < spec->workload_count; i++) {
        g_autoptr(GArray) path =
            explain_starts_at(spec, &spec->workloads[i]) ? episode_chain_slow_calls(result, i) : NULL;
        if (path && path->len > 0) {
            json_t *one = json_object();
            json_put(one, "workload", json_text(spec->workloads[i].name));
            json_put(one, "had_enough_pods",
                     workload_is_autoscaled(&spec->workloads[i])
                         ? json_boolean(episode_chain_had_enough(result, i))
                         : json_null());
            json_put(one, "cause", json_text(g_array_index(path, SlowCall, path->len - 1).to));
            json_put(one, "calls", json_of_calls(path));
            json_array_append_new(list, one);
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
    json_put(object, "chain", json_of_chain(explanation));
    json_put(object, "slow_through", json_of_slow_through(result));
    json_put(object, "assumptions", json_sentences(result->assumptions));
    return object;
}
