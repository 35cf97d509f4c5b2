#include "sim/input/scenario/app_assumptions.h"

#include "sim/input/scenario/keys/scenario_keys.h"

static bool has_request_probe(const Container *container)
{
    return container->startup.is_request || container->readiness.is_request || container->liveness.is_request;
}

static const char *cores_text(Spec *spec, const WorkloadSpec *workload)
{
    const AppSpec *app = &workload->app;
    if (app->node_cores > 0 && spec->cluster.present) {
        return "cores as the node's";
    }
    if (app->cores == 0 && app->node_cores == 0 &&
        isfinite(pod_template_limit_cores(&workload->pod, workload->pod.main))) {
        return "cores as the CPU limit rounded up";
    }
    return spec_printf(spec, "cores %d", workload_pod_state(app, &workload->pod).cores);
}

static unsigned conditions_of(const WorkloadSpec *workload)
{
    const ServerModel *model = &workload->app.model;
    const bool queue = workload_is_queue(workload);
    return (queue ? IF_QUEUE : IF_HTTP) | (model->has_users ? IF_USERS : IF_NO_USERS) |
           (model->workers == workload->app.runtime->workers ? IF_RUNTIME_WORKERS : 0U) |
           (!queue && isfinite(model->timeout_s) ? IF_CALLERS_GIVE_UP : 0U) |
           (model->retries > 0 ? IF_RETRIES : 0U) |
           (has_request_probe(pod_template_main(&workload->pod)) ? IF_REQUEST_PROBE : 0U) |
           (workload->knative ? 0U : IF_NOT_KNATIVE) |
           (!queue && model->balance == BALANCE_RANDOM ? IF_RANDOM_BALANCE : 0U) |
           (workload_scales_on_memory(workload) ? IF_SCALED_ON_MEMORY : 0U) |
           (workload->pod.container_count > 1 ? IF_SIDECARS : 0U);
}

/* "key value", unless that would say too little. */
static const char *default_text(Spec *spec, const WorkloadSpec *workload, const Key *key)
{
    const bool requests_memory = pod_template_main(&workload->pod)->requests.of[RESOURCE_MEMORY] > 0;
    const Label wordings[] = {
        {"runtime", "no runtime (first come, first served)"},
        {"retry_backoff", "retry_backoff 0"},
        {"memory", requests_memory ? "memory steady at half the request" : "memory steady at 64Mi"},
        {"containers", "other containers idle"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++) {
        if (g_str_equal(key->name, wordings[i].key)) {
            return wordings[i].value;
        }
    }
    if (g_str_equal(key->name, "cores")) {
        return cores_text(spec, workload);
    }
    g_autofree char *text = g_strconcat(key->name, " ", key_show(key, &workload->app).text, NULL);
    return g_intern_string(text); /* thousands of workloads say the same few */
}

void app_assumptions_list_defaults(Spec *spec, const WorkloadSpec *workload, const Field *app,
                                   Remarks *defaults)
{
    const unsigned conditions = conditions_of(workload);
    for (const Key *key = APP_KEYS.keys; key->name; key++) {
        const bool is_callers = workload_is_internal(workload) && !workload_is_queue(workload) &&
                                g_str_equal(key->name, "timeout");
        if (key_is_assumed(key, app, conditions) && !is_callers) {
            remarks_add(defaults, workload->name, default_text(spec, workload, key));
        }
    }
}

void app_assumptions_list_ignored(Spec *spec, const WorkloadSpec *workload, const Field *app)
{
    static const char *const FOR_HTTP[] = {"max_waiting",   "abandoned", "retries",
                                           "retry_backoff", "balance",   "connection_lifetime"};
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; workload_is_queue(workload) && i < G_N_ELEMENTS(FOR_HTTP); i++) {
        if (keys_written(app, FOR_HTTP[i])) {
            g_string_append_printf(keys, "%s%s", keys->len > 0 ? ", " : "", FOR_HTTP[i]);
        }
    }
    if (keys->len > 0) {
        spec_assume(spec, "%s: a queue's pods pull their jobs, so these have no effect: %s.", workload->name,
                    keys->str);
    }
    const AppSpec *own = &workload->app;
    if (workload_is_internal(workload) && keys_written(app, "load_scale") && own->upstream_count > 0 &&
        own->model.load_scale != spec->workloads[own->upstream->workload].app.model.load_scale) {
        spec_assume_weighted(spec, ASSUMPTION_OMISSION,
                             "%s: only calls reach it, so `load_scale` has no effect; use --load-scale, or a "
                             "caller's `per_request`.",
                             workload->name);
    }
    if (workload->app.model.has_users && keys_written(app, "arrivals")) {
        spec_assume(spec, "%s: users send when they have finished thinking, so `arrivals` has no effect.",
                    workload->name);
    }
}
