#include "sim/engine/effort.h"

/* What a simulated second costs without any request, in requests. */
#define PER_WORKLOAD_SECOND 1.0
#define PER_POD_SECOND 0.25

/* For one entry in the table of each kind of workload, in a run of up to an hour. */
#define TABLE_REQUESTS_IN_ALL 16e6

enum {
    LEAST_TABLE_REQUESTS = 16384,
    BLOCK_S = 256
};

typedef enum {
    COUNT_ALL,
    COUNT_LOAD,
    COUNT_USERS,
} Counted;

static double most_pods(const WorkloadSpec *workload)
{
    int32_t pods = workload->replicas;
    for (size_t i = 0; i < workload->hpa_count; i++) {
        pods = MAX(pods, workload->hpas[i].spec.max_replicas);
    }
    return pods;
}

/* Over at most BLOCK_S whole seconds. */
static double requests_in_block(const Curve *load, const CurveContext *context, int64_t from_s, int64_t to_s)
{
    double rps[BLOCK_S];
    curve_rates(load, context, from_s, (size_t)(to_s - from_s), rps);
    double count = 0;
    for (int64_t i = 0; i < to_s - from_s; i++) {
        count += rps[i];
    }
    g_autoptr(GArray) impulses = g_array_new(FALSE, FALSE, sizeof(Impulse));
    curve_impulses(load, context, from_s * SECOND_MS, to_s * SECOND_MS, impulses);
    for (guint i = 0; i < impulses->len; i++) {
        count += g_array_index(impulses, Impulse, i).count;
    }
    return count;
}

/* Of one version of the spec, while it holds. */
static double effort_between(const Spec *spec, int64_t from_s, int64_t to_s, Counted counted, double enough)
{
    const CurveContext context = {.starts_at_unix_s = spec->starts_at_unix_s};
    double effort = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const ServerModel *model = &workload->app.model;
        if (counted == COUNT_USERS && !model->has_users) {
            continue;
        }
        if (counted != COUNT_LOAD) {
            effort += (double)(to_s - from_s) * (PER_WORKLOAD_SECOND + PER_POD_SECOND * most_pods(workload));
        }
        for (int64_t at_s = from_s; model->load && at_s < to_s && effort <= enough; at_s += BLOCK_S) {
            effort += server_model_rps_per_load(model) * (1 + workload->app.calls_below) *
                      requests_in_block(model->load, &context, at_s, MIN(at_s + BLOCK_S, to_s));
        }
    }
    return effort;
}

static double effort_of_run(const Spec *spec, Counted counted, double enough)
{
    const Spec *version = spec;
    int64_t from_s = 0;
    double effort = 0;
    for (size_t i = 0; i < spec->event_count; i++) {
        const TimedEvent *event = &spec->events[i];
        if (event->kind == TIMED_SET && event->at_ms < spec->duration_ms) {
            effort += effort_between(version, from_s, event->at_ms / SECOND_MS, counted, enough - effort);
            version = event->version;
            from_s = event->at_ms / SECOND_MS;
        }
    }
    return effort + effort_between(version, from_s, spec->duration_ms / SECOND_MS, counted, enough - effort);
}

double effort_in_requests(const Spec *spec, double enough)
{
    return effort_of_run(spec, COUNT_ALL, enough);
}

double effort_of_load(const Spec *spec, double enough)
{
    return effort_of_run(spec, COUNT_LOAD, enough);
}

double effort_of_users(const Spec *spec, double enough)
{
    return effort_of_run(spec, COUNT_USERS, enough);
}

int32_t effort_for_table_entry(const Spec *spec)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
        const SteadyKey key = steady_key(&workload->app.model, &pod, 1, 0);
        if (workload_has_traffic(workload)) {
            g_hash_table_add(kinds, GSIZE_TO_POINTER(steady_key_hash(&key)));
        }
    }
    const double hours = fmax((double)spec->duration_ms / (double)HOUR_MS, 1);
    const double requests = TABLE_REQUESTS_IN_ALL * hours / MAX(g_hash_table_size(kinds), 1);
    return (int32_t)CLAMP(requests, LEAST_TABLE_REQUESTS, TRAFFIC_TABLE_REQUESTS);
}
