#include "sim/record/episode_chain.h"

#include "sim/record/blame.h"
#include "sim/spec/services.h"

#define MOSTLY 0.5
#define SLOW_MULTIPLE 5 /* a mean latency, of the time that a request takes without waiting */
#define HANDOVER_S 10   /* shortages that are this close begin together, or follow each other */

static size_t index_of(const Spec *spec, const char *name)
{
    return (size_t)(spec_workload_named(spec, name) - spec->workloads);
}

bool episode_chain_calls(const Spec *spec, const char *caller, const char *callee)
{
    return spec_has_calls(spec) && !g_str_equal(caller, callee) &&
           service_reaches(spec, index_of(spec, caller), index_of(spec, callee));
}

static double end_s(const Episode *episode)
{
    return episode->start_s + episode->lag_s;
}

/* A callee that was short already, and that no caller held back, is late on its own account. */
static bool follows(const Spec *spec, const Episode *caller, const Episode *callee)
{
    const bool waited = callee->stage_s[STAGE_UPSTREAM] > 0 && end_s(callee) > caller->start_s;
    const bool outlasts = callee->start_s >= caller->start_s - HANDOVER_S && end_s(callee) > end_s(caller);
    return (waited || outlasts) && callee->start_s <= end_s(caller) + HANDOVER_S &&
           episode_chain_calls(spec, caller->workload, callee->workload);
}

/* The shortage that ends last of those that follow `after` and that `before` follows; either may be NULL. */
static const Episode *latest_between(const Result *result, const Episode *after, const Episode *before)
{
    const Episode *latest = NULL;
    for (guint i = 0; i < result->episodes->len; i++) {
        const Episode *one = &g_array_index(result->episodes, Episode, i);
        if ((!latest || end_s(one) > end_s(latest)) && (!after || follows(result->spec, after, one)) &&
            (!before || follows(result->spec, one, before))) {
            latest = one;
        }
    }
    return latest;
}

GArray *episode_chain(const Result *result, const Episode *episode)
{
    GArray *chain = g_array_new(FALSE, FALSE, sizeof(ChainLink));
    for (const Episode *below = NULL; (below = latest_between(result, episode, below));) {
        g_array_prepend_vals(chain, &(ChainLink){.episode = below}, 1);
    }
    for (const Episode *above = episode; above; above = latest_between(result, NULL, above)) {
        g_array_prepend_vals(chain, &(ChainLink){.episode = above}, 1);
    }
    double since_s = g_array_index(chain, ChainLink, 0).episode->start_s;
    for (guint i = 0; i < chain->len; i++) {
        ChainLink *link = &g_array_index(chain, ChainLink, i);
        link->added_s = fmax(end_s(link->episode) - since_s, 0);
        since_s += link->added_s;
    }
    return chain;
}

double episode_chain_lag_s(const GArray *chain)
{
    double lag_s = 0;
    for (guint i = 0; i < chain->len; i++) {
        lag_s += g_array_index(chain, ChainLink, i).added_s;
    }
    return lag_s;
}

static bool had_enough_between(const Result *result, size_t workload, double from_s, double until_s)
{
    for (guint i = 0; i < result->episodes->len; i++) {
        const Episode *one = &g_array_index(result->episodes, Episode, i);
        if (one->start_s < until_s && end_s(one) > from_s &&
            g_str_equal(one->workload, result->workloads[workload].name)) {
            return false;
        }
    }
    return workload_is_autoscaled(&result->spec->workloads[workload]);
}

bool episode_chain_had_enough(const Result *result, size_t workload)
{
    return had_enough_between(result, workload, -INFINITY, INFINITY);
}

GPtrArray *episode_chain_bystanders(const Result *result, const Episode *episode)
{
    const Spec *spec = result->spec;
    GPtrArray *names = g_ptr_array_new();
    const bool awaited = !workload_is_queue(spec_workload_named(spec, episode->workload));
    for (size_t i = 0; awaited && i < spec->workload_count; i++) {
        const WorkloadSpec *front = &spec->workloads[i];
        if (!workload_is_internal(front) && result->workloads[i].requests > 0 &&
            episode_chain_calls(spec, front->name, episode->workload) &&
            had_enough_between(result, i, episode->start_s, end_s(episode))) {
            g_ptr_array_add(names, (char *)front->name);
        }
    }
    return names;
}

static double unloaded_s(const Spec *spec, size_t service)
{
    const DependencySpec *dependency = service_dependency(spec, service);
    if (dependency) {
        return dependency->model.cpu_per_request.mean_s;
    }
    const WorkloadSpec *workload = &spec->workloads[service];
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    return capacity_service_s(&workload->app.model, &pod);
}

/* The entry that most of a workload's failures come from, or SIZE_MAX. */
static size_t failing_entry(const Result *result, size_t workload)
{
    const WorkloadResult *own = &result->workloads[workload];
    const CallModel *calls = result->spec->workloads[workload].app.model.calls;
    size_t worst = SIZE_MAX;
    double most = 0;
    for (size_t i = 0;
         own->failed_by[FAILURE_CALL_FAILED] >= fmax(MOSTLY * own->failed, 1) && i < own->call_count; i++) {
        if (!calls[i].optional && own->calls[i].totals.failed > most) {
            most = own->calls[i].totals.failed;
            worst = i;
        }
    }
    return worst;
}

/* The entry that most of its time goes to, or SIZE_MAX. Slow calls also hold workers, so that most of the
 * time may pass in the caller's own queue. With pods enough, calls that double a worker's time are the cause
 * of that.
 */
static size_t slow_entry(const Result *result, size_t workload)
{
    const Spec *spec = result->spec;
    const WorkloadResult *own = &result->workloads[workload];
    const CallModel *calls = spec->workloads[workload].app.model.calls;
    size_t longest = SIZE_MAX, most_delayed = SIZE_MAX;
    double most_delay_s = own->requests * unloaded_s(spec, workload);
    for (size_t i = 0; i < own->call_count; i++) {
        const CallTotals *totals = &own->calls[i].totals;
        const double delay_s = totals->worker_s - totals->calls * unloaded_s(spec, calls[i].callee);
        longest = own->calls[i].latency_share > MOSTLY && totals->calls > 0 ? i : longest;
        if (delay_s > most_delay_s && totals->calls > 0) {
            most_delay_s = delay_s;
            most_delayed = i;
        }
    }
    return longest == SIZE_MAX && episode_chain_had_enough(result, workload) ? most_delayed : longest;
}

static bool served_badly(const Result *result, size_t workload)
{
    const WorkloadResult *own = &result->workloads[workload];
    return blame_workload_misses(result, own) || own->failed >= 1 ||
           own->latency.mean_s > SLOW_MULTIPLE * unloaded_s(result->spec, workload);
}

GArray *episode_chain_slow_calls(const Result *result, size_t workload)
{
    const Spec *spec = result->spec;
    GArray *path = g_array_new(FALSE, FALSE, sizeof(SlowCall));
    if (!served_badly(result, workload)) {
        return path;
    }
    for (size_t caller = workload; caller < spec->workload_count;) {
        const size_t failing = failing_entry(result, caller);
        const size_t entry = failing != SIZE_MAX ? failing : slow_entry(result, caller);
        if (entry == SIZE_MAX) {
            break;
        }
        const CallModel *model = &spec->workloads[caller].app.model.calls[entry];
        const CallTotals *totals = &result->workloads[caller].calls[entry].totals;
        /* Calls that go at once share their time. */
        const double waits = totals->calls / (model->parallel ? fmax(model->per_request, 1) : 1);
        const SlowCall call = {.from = service_name(spec, caller),
                               .to = service_name(spec, model->callee),
                               .to_dependency = service_dependency(spec, model->callee) != NULL,
                               .waits_for_pool = totals->pool_wait_s > MOSTLY * totals->worker_s,
                               .mean_s = totals->worker_s / waits,
                               .unloaded_s = unloaded_s(spec, model->callee),
                               .failed_share = totals->failed / totals->calls};
        g_array_append_val(path, call);
        caller = model->callee;
    }
    return path;
}
