#include "sim/input/scenario/app_assumptions.h"

static bool is_written(const Field *app, const char *key)
{
    return value_kind(value_get(app->value, key)) != VALUE_NULL;
}

static bool has_request_probe(const Container *container)
{
    return container->startup.is_request || container->readiness.is_request || container->liveness.is_request;
}

static const char *workers_text(Spec *spec, int32_t workers)
{
    return workers == SERVER_UNLIMITED ? "workers unlimited" : spec_printf(spec, "workers %d", workers);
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

void app_assumptions_list_defaults(Spec *spec, const WorkloadSpec *workload, const Field *app,
                                   Remarks *defaults)
{
    const PodTemplate *pod = &workload->pod;
    const Container *main = pod_template_main(pod);
    const ServerModel *model = &workload->app.model;
    const bool queue = workload_is_queue(workload);
    const struct {
        const char *key, *text;
        bool matters;
    } rows[] = {
        {"kind", "kind queue", queue},
        {"runtime", "no runtime (first come, first served)", !queue},
        {"cpu_per_request", "cpu_per_request 10ms", true},
        {"wait_per_request", "wait_per_request 0", true},
        {"idle_cpu", "idle_cpu 0", true},
        {"startup", "startup 0s", true},
        {"image_pull", "image_pull 0s", true},
        {"workers", workers_text(spec, model->workers),
         queue || model->workers == workload->app.runtime->workers},
        {"cores", cores_text(spec, workload), true},
        {"max_waiting", "max_waiting unlimited", !queue},
        {"timeout", queue ? "timeout never" : "timeout 30s", true},
        {"abandoned", model->serves_abandoned ? "abandoned served" : "abandoned dropped",
         !queue && isfinite(model->timeout_s)},
        {"retry_backoff", "retry_backoff 0", model->retries > 0},
        {"probes", workload->app.shared_probes ? "probes shared" : "probes separate",
         has_request_probe(main)},
        {"on_sigterm", spec_printf(spec, "on_sigterm %s", ON_SIGTERM_NAMES[workload->app.on_sigterm]),
         !workload->knative},
        {"arrivals", "arrivals poisson", !model->has_users},
        {"think", "think 1s", model->has_users},
        {"balance", "balance random", !queue && model->balance == BALANCE_RANDOM},
        {"start", "start settled", true},
        {"memory",
         main->requests.of[RESOURCE_MEMORY] > 0 ? "memory steady at half the request"
                                                : "memory steady at 64Mi",
         workload_scales_on_memory(workload)},
        {"containers", "other containers idle", pod->container_count > 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (rows[i].matters && !is_written(app, rows[i].key)) {
            remarks_add(defaults, workload->name, rows[i].text);
        }
    }
}

void app_assumptions_list_ignored(Spec *spec, const WorkloadSpec *workload, const Field *app)
{
    static const char *const FOR_HTTP[] = {"max_waiting",   "abandoned", "retries",
                                           "retry_backoff", "balance",   "connection_lifetime"};
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; workload_is_queue(workload) && i < G_N_ELEMENTS(FOR_HTTP); i++) {
        if (is_written(app, FOR_HTTP[i])) {
            g_string_append_printf(keys, "%s%s", keys->len > 0 ? ", " : "", FOR_HTTP[i]);
        }
    }
    if (keys->len > 0) {
        spec_assume(spec, "%s: a queue's pods pull their jobs, so these have no effect: %s.", workload->name,
                    keys->str);
    }
    if (workload->app.model.has_users && is_written(app, "arrivals")) {
        spec_assume(spec, "%s: users send when they have finished thinking, so `arrivals` has no effect.",
                    workload->name);
    }
}
