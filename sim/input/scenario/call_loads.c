#include "sim/input/scenario/call_loads.h"

#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/spec/limits.h"
#include "sim/spec/services.h"

static double service_time_s(const Spec *spec, size_t service)
{
    const DependencySpec *dependency = service_dependency(spec, service);
    if (dependency) {
        return dependency->model.cpu_per_request.mean_s;
    }
    const WorkloadSpec *workload = &spec->workloads[service];
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    return workload_is_queue(workload) ? 0 : capacity_service_s(&workload->app.model, &pod);
}

void call_loads_estimate_times(Spec *spec)
{
    for (size_t i = spec_has_calls(spec) ? service_count(spec) : 0; i-- > 0;) {
        if (service_dependency(spec, spec->call_order[i])) {
            continue;
        }
        ServerModel *model = &spec->workloads[spec->call_order[i]].app.model;
        for (size_t k = 0; k < model->call_count; k++) {
            const CallModel *call = &model->calls[k];
            model->calls_s +=
                capacity_calls_in_turn(call) * fmin(service_time_s(spec, call->callee), call->timeout_s);
        }
    }
}

/* Adds the workload to the lists of those that it reaches. Returns the most calls a second that it can cause.
 */
static double trace_load(Spec *spec, size_t index, GArray **upstream)
{
    AppSpec *app = &spec->workloads[index].app;
    g_autofree double *visits = service_visits_from(spec, index);
    visits[index] = 0;
    for (size_t i = 0; i < service_count(spec); i++) {
        app->calls_below += visits[i];
        if (visits[i] > 0 && i < spec->workload_count) {
            upstream[i] = upstream[i] ? upstream[i] : g_array_new(FALSE, FALSE, sizeof(UpstreamLoad));
            g_array_append_vals(upstream[i], &(UpstreamLoad){index, visits[i]}, 1);
        }
    }
    return app->model.has_users ? 0
                                : curve_ceiling(app->model.load) * app->model.load_scale * app->calls_below;
}

static void trace_loads(Spec *spec, const Field *scenario)
{
    g_autofree GArray **upstream = g_new0(GArray *, spec->workload_count);
    double calls_per_s = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const ServerModel *model = &spec->workloads[i].app.model;
        calls_per_s += model->load && model->call_count > 0 ? trace_load(spec, i, upstream) : 0;
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        AppSpec *app = &spec->workloads[i].app;
        if (upstream[i]) {
            app->upstream_count = upstream[i]->len;
            app->upstream = spec_own(spec, g_array_free(upstream[i], FALSE), g_free);
        }
    }
    if (calls_per_s > LIMIT_CALLS_PER_S) {
        field_fail(scenario, "the loads may lead to %s calls a second, over the limit of %s",
                   format_number(calls_per_s).text, format_number(LIMIT_CALLS_PER_S).text);
    }
}

static bool sets_own_timeout(const WorkloadSpec *workload, const Field *apps)
{
    const Field own = field_get(apps, workload->name), all = field_get(apps, "*");
    return workload->knative || keys_written(&own, "timeout") || keys_written(&all, "timeout");
}

/* A server's `timeout` is the patience of its callers, and here those are the calls. */
static void take_callers_timeouts(Spec *spec, const Field *apps)
{
    g_autofree double *longest_s = g_new0(double, service_count(spec));
    for (size_t i = 0; i < spec->workload_count; i++) {
        const ServerModel *model = &spec->workloads[i].app.model;
        for (size_t k = 0; k < model->call_count; k++) {
            double *longest = &longest_s[model->calls[k].callee];
            *longest = fmax(*longest, model->calls[k].timeout_s);
        }
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        WorkloadSpec *workload = &spec->workloads[i];
        ServerModel *model = &workload->app.model;
        if (workload_is_internal(workload) && !workload_is_queue(workload)) {
            model->timeout_s =
                fmin(longest_s[i], sets_own_timeout(workload, apps) ? model->timeout_s : INFINITY);
        }
    }
    for (size_t i = 0; i < spec->dependency_count; i++) {
        DependencySpec *dependency = &spec->dependencies[i];
        if (longest_s[spec->workload_count + i] > 0) {
            dependency->model.timeout_s = longest_s[spec->workload_count + i];
        } else {
            spec_assume_weighted(spec, ASSUMPTION_OMISSION, "No app calls the dependency %s.",
                                 dependency->name);
        }
    }
}

void call_loads_trace(Spec *spec, const Field *scenario)
{
    const Field apps = field_get(scenario, "apps");
    if (spec_has_calls(spec) || spec->dependency_count > 0) {
        trace_loads(spec, scenario);
        take_callers_timeouts(spec, &apps);
    }
}
