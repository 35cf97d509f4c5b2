#include "sim/output/page/playback_json.h"

#include "sim/output/common/verdict.h"
#include "sim/output/common/waterfall.h"
#include "sim/output/explain/sync_steps.h"
#include "sim/output/page/chart_json.h"
#include "sim/record/playback.h"
#include "sim/spec/services.h"

enum {
    EPISODES_MOST = 50
};

const char *const VIEW_NAMES[VIEW_KINDS + 1] = {
    [PANEL_LOAD] = "load",
    [PANEL_BACKLOG] = "backlog",
    [PANEL_REPLICAS] = "replicas",
    [PANEL_METRIC] = "metric",
    [PANEL_CPU] = "cpu",
    [PANEL_REQUEST] = "request",
    [PANEL_MEMORY] = "memory",
    [PANEL_LATENCY] = "latency",
    [PANEL_FAILED] = "failed",
    [PANEL_NODES] = "nodes",
    [PANEL_CONNECTIONS] = "connections",
    [PANEL_THROTTLED] = "throttled",
    [VIEW_SAMPLES] = "samples",
    [VIEW_LAG] = "lag",
    [VIEW_SURPLUS] = "surplus",
    [VIEW_CALLS] = "calls",
};

RecordOptions playback_record_options(const WorkloadSpec *workload, EngineChoice engine, uint64_t seed)
{
    return (RecordOptions){.engine = engine,
                           .seed = seed,
                           .findings = true,
                           .timeline = true,
                           .episodes = true,
                           .playback = workload};
}

static json_t *json_of_time(TimeMs at_ms)
{
    return json_number_or_null(at_ms == TIME_NEVER ? NAN : time_to_s(at_ms));
}

static json_t *json_of_pods(const Playback *playback)
{
    static const char *const STATUSES[] = {
        [POD_STATUS_PENDING] = "pending",   [POD_STATUS_CREATING] = "creating",
        [POD_STATUS_STARTING] = "starting", [POD_STATUS_PROBING] = "probing",
        [POD_STATUS_READY] = "ready",       [POD_STATUS_UNREADY] = "unready",
        [POD_STATUS_DOWN] = "down",         [POD_STATUS_TERMINATING] = "terminating",
        [POD_STATUS_GONE] = "gone"};
    json_t *changes = json_array();
    for (guint i = 0; i < playback->pods->len; i++) {
        const PodView *pod = &g_array_index(playback->pods, PodView, i);
        json_array_append_new(changes, json_pack("{so sI ss so sI}", "t", json_of_time(pod->at_ms), "pod",
                                                 (json_int_t)pod->number, "status", STATUSES[pod->status],
                                                 "node", json_text(pod->node), "cpu_milli",
                                                 (json_int_t)pod->cpu_request_milli));
    }
    return changes;
}

static json_t *json_of_nodes(const Playback *playback)
{
    static const char *const STATUSES[] = {[NODE_STATUS_BOOTING] = "booting",
                                           [NODE_STATUS_READY] = "ready",
                                           [NODE_STATUS_DOWN] = "down",
                                           [NODE_STATUS_GONE] = "gone"};
    json_t *changes = json_array();
    for (guint i = 0; i < playback->nodes->len; i++) {
        const NodeChange *node = &g_array_index(playback->nodes, NodeChange, i);
        json_array_append_new(changes, json_pack("{so so ss}", "t", json_of_time(node->at_ms), "node",
                                                 json_text(node->name), "status", STATUSES[node->status]));
    }
    return changes;
}

static json_t *json_of_relays(const GArray *relays)
{
    json_t *list = json_array();
    for (guint i = 0; i < relays->len; i++) {
        const Relay *relay = &g_array_index(relays, Relay, i);
        json_array_append_new(list, json_pack("{so so so}", "t", json_of_time(relay->at_ms), "value",
                                              chart_json_value(relay->sample.value), "taken_s",
                                              json_of_time(relay->sample.taken_ms)));
    }
    return list;
}

/* Null unless an HPA reads the metric. */
static json_t *json_of_samples(RunView source)
{
    const Playback *playback = source.result->playback;
    if (playback->reads->len == 0 || !panels_metric(source.result->spec, source)) {
        return json_null();
    }
    g_autoptr(Plot) plot = plot_new(NULL, NULL);
    PlotColumn *column = plot_add_column(plot, NULL, 0, 0);
    run_panels_add(column, source, 1U << PANEL_METRIC);
    const Panel *panel = column->panels->pdata[0];
    return json_pack("{so ss so so so}", "metric", json_text(panel->title), "scale",
                     chart_json_scale(panel->scale), "true_values",
                     chart_json_values(source.workload->timeline, FIELD(hpa_true)), "scrapes",
                     json_of_relays(playback->scrapes), "reads", json_of_relays(playback->reads));
}

static json_t *json_of_events(const Playback *playback)
{
    json_t *list = json_array();
    for (guint i = 0; i < playback->events->len; i++) {
        const ScaleEvent *event = &g_array_index(playback->events, ScaleEvent, i);
        json_array_append_new(
            list, json_pack("{so so}", "t", json_of_time(event->at_ms), "text", json_text(event->text)));
    }
    return list;
}

static json_t *json_of_decision(TimeMs at_ms, const char *turn, const char *by, const GArray *steps)
{
    g_autofree char *title = g_strdup_printf("The %s by %s", turn, by);
    json_t *list = json_array();
    for (guint i = 0; i < steps->len; i++) {
        const DecisionStep *step = &g_array_index(steps, DecisionStep, i);
        json_array_append_new(list, json_pack("[so]", step->label, json_text(step->text)));
    }
    return json_pack("{so so so}", "t", json_of_time(at_ms), "title", json_text(title), "steps", list);
}

/* The syncs and then the turns, each in the order of time. */
static json_t *json_of_decisions(const Playback *playback)
{
    json_t *list = json_array();
    for (guint i = 0; i < playback->syncs->len; i++) {
        const KeptSync *sync = &g_array_index(playback->syncs, KeptSync, i);
        g_autoptr(GArray) steps = sync_steps(sync);
        g_autofree char *by = sync->workload->hpa_count > 1
                                  ? g_strconcat("the HPA ", sync->hpa->spec.name, NULL)
                                  : g_strdup("the HPA");
        json_array_append_new(list, json_of_decision(sync->decision.at_ms, "sync", by, steps));
    }
    for (guint i = 0; i < playback->turns->len; i++) {
        const KeptTurn *kept = &g_array_index(playback->turns, KeptTurn, i);
        json_array_append_new(
            list, json_of_decision(kept->turn.at_ms, kept->turn.name, kept->turn.by->name, kept->steps));
    }
    return list;
}

static json_t *json_of_episode(const Episode *episode)
{
    json_t *stages = json_array();
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        if (episode->stage_s[stage] > 0) {
            json_array_append_new(stages,
                                  json_pack("{ss ss sf ss}", "name", STAGE_NAMES[stage], "label",
                                            STAGE_DESCRIPTIONS[stage], "seconds", episode->stage_s[stage],
                                            "text", format_duration(episode->stage_s[stage]).text));
        }
    }
    g_autofree char *title = waterfall_title(episode);
    return json_pack("{sf sf ss so so}", "start_s", episode->start_s, "lag_s", episode->lag_s, "total",
                     format_duration(episode->lag_s).text, "title", json_text(title), "stages", stages);
}

/* The worst first. */
static json_t *json_of_episodes(const GArray *episodes, const char *workload)
{
    g_autoptr(GPtrArray) worst = waterfall_worst(episodes, workload, EPISODES_MOST);
    json_t *list = json_array();
    for (guint i = 0; i < worst->len; i++) {
        json_array_append_new(list, json_of_episode(worst->pdata[i]));
    }
    return list;
}

static json_t *json_of_service(const Result *result, size_t service)
{
    const bool is_workload = service < result->workload_count;
    const WorkloadResult *workload = is_workload ? &result->workloads[service] : NULL;
    const DependencyResult *dependency =
        is_workload ? NULL : &result->dependencies[service - result->workload_count];
    const double failed = is_workload ? workload->failed : dependency->failed;
    g_autofree char *summary = g_strdup_printf(
        "p95 %s, %s failed",
        format_duration(is_workload ? workload->latency.p95_s : dependency->latency.p95_s).text,
        verdict_failed_share(failed, is_workload ? workload->requests : dependency->requests).text);
    const ServerModel *model = service_model(result->spec, service);
    json_t *calls = json_array();
    for (size_t i = 0; i < model->call_count; i++) {
        json_array_append_new(calls, json_text(service_name(result->spec, model->calls[i].callee)));
    }
    return json_pack("{so sb ss sb so}", "name", json_text(service_name(result->spec, service)),
                     "is_workload", is_workload, "summary", summary, "fails", failed >= 1, "calls", calls);
}

/* Callers first; null if nothing calls. */
static json_t *json_of_services(const Result *result)
{
    if (!spec_has_calls(result->spec)) {
        return json_null();
    }
    json_t *list = json_array();
    for (size_t i = 0; i < service_count(result->spec); i++) {
        json_array_append_new(list, json_of_service(result, result->spec->call_order[i]));
    }
    return list;
}

static json_t *json_of_charts(RunView source, PanelSet panels)
{
    g_autoptr(Plot) plot = plot_new(NULL, NULL);
    PlotColumn *column = plot_add_column(plot, NULL, 0, source.result->duration_s);
    run_panels_add(column, source, panels);
    return chart_json_panels(plot, column);
}

static json_t *json_of_traffic(RunView source)
{
    const GArray *timeline = source.workload->timeline;
    return json_pack("{sb so so so}", "is_queue", source.workload->is_queue, "rps",
                     chart_json_values(timeline, FIELD(rps)), "backlog",
                     chart_json_values(timeline, FIELD(backlog)), "failed_rps",
                     chart_json_values(timeline, FIELD(failed_rps)));
}

json_t *json_of_playback(const Result *result, ViewSet views)
{
    const Playback *playback = result->playback;
    const RunView source = {result, &result->workloads[playback->workload]};
    const char *name = source.workload->name;
    if (views == 0) {
        views = run_panels_usual(source) | 1U << PANEL_CONNECTIONS | 1U << VIEW_SAMPLES | 1U << VIEW_LAG |
                1U << VIEW_CALLS;
    }
    json_t *json = json_object();
    json_put(json, "workload", json_text(name));
    json_put(json, "duration_s", json_number_or_null(result->duration_s));
    json_put(json, "until_s", json_of_time(playback->until_ms));
    json_put(json, "step_s", json_number_or_null(result->sample_s));
    json_put(json, "charts", json_of_charts(source, views));
    json_put(json, "traffic", json_of_traffic(source));
    json_put(json, "pods", json_of_pods(playback));
    json_put(json, "nodes", result->spec->cluster.present ? json_of_nodes(playback) : json_null());
    json_put(json, "samples", views & 1U << VIEW_SAMPLES ? json_of_samples(source) : json_null());
    json_put(json, "events", json_of_events(playback));
    json_put(json, "decisions", json_of_decisions(playback));
    json_put(json, "thinned", json_boolean(playback->thinned));
    json_put(json, "lags", views & 1U << VIEW_LAG ? json_of_episodes(result->episodes, name) : json_null());
    json_put(json, "surpluses",
             views & 1U << VIEW_SURPLUS ? json_of_episodes(result->scale_downs, name) : json_null());
    json_put(json, "services", views & 1U << VIEW_CALLS ? json_of_services(result) : json_null());
    json_put(json, "assumptions", json_sentences(result->assumptions));
    return json;
}
