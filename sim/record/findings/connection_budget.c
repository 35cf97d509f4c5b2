#include "sim/record/findings/connection_budget.h"

#include "sim/record/findings/call_advice.h"
#include "sim/spec/services.h"

/* In a smaller pool one slow query holds up the whole pod, so that is the last resort. */
#define LEAST_USUAL_POOL 4

static int32_t most_replicas(const WorkloadSpec *workload)
{
    return workload_is_autoscaled(workload) ? workload->range.max : workload->replicas;
}

static double with_surge(const WorkloadSpec *workload, int32_t replicas)
{
    const RolloutBounds bounds = deployment_bounds(replicas, workload->max_surge, workload->max_unavailable);
    return (double)replicas + (workload->rollout == ROLLOUT_ROLLING ? (double)bounds.surge : 0);
}

static ConnectionBudget add_caller(ConnectionBudget budget, const WorkloadSpec *caller, size_t service)
{
    for (size_t i = 0; i < caller->app.model.call_count; i++) {
        const CallModel *call = &caller->app.model.calls[i];
        if (call->callee == service) {
            const double pods = with_surge(caller, most_replicas(caller));
            budget.at_max += (double)call->pool * most_replicas(caller);
            budget.in_rollout += call->pool * pods;
            budget.pods += pods;
            budget.has_unpooled |= call->pool == 0;
        }
    }
    return budget;
}

ConnectionBudget connection_budget(const Spec *spec, size_t service)
{
    ConnectionBudget budget = {0};
    for (size_t i = 0; i < spec->workload_count; i++) {
        budget = add_caller(budget, &spec->workloads[i], service);
    }
    return budget;
}

void report_connection_budget(Report *report, size_t service)
{
    const ConnectionBudget all = connection_budget(report->spec, service);
    const ConnectionBudget own = add_caller((ConnectionBudget){0}, report->workload, service);
    if (own.at_max > 0) {
        const int32_t pods = most_replicas(report->workload);
        report_more(report, "Each pod of %s holds %s, and it can have %s.", report->workload->name,
                    format_number(own.at_max / pods).text, format_count(pods, "pod").text);
    }
    if (all.at_max > 0) {
        report_more(report,
                    "The pools of all callers come to %s at their most replicas, and %s with a rollout's "
                    "surge; terminating pods hold theirs on top.",
                    format_number(all.at_max).text, format_number(all.in_rollout).text);
    }
    if (all.has_unpooled) {
        report_more(report, "Calls without a pool take one each while they last.");
    }
}

static void fix_pools(Report *report, size_t service, double pool)
{
    report_fix(report, "Give each pod a pool of at most %s, so that all fit even in a rollout.",
               format_number(pool).text);
    for (size_t i = 0; i < report->spec->workload_count; i++) {
        const WorkloadSpec *caller = &report->spec->workloads[i];
        for (size_t k = 0; k < caller->app.model.call_count; k++) {
            const CallModel *call = &caller->app.model.calls[k];
            if (call->callee == service && (call->pool == 0 || call->pool > pool)) {
                report_set_in_call(report, caller, k, "pool", pool);
            }
        }
    }
}

/* Only where the workload is the one caller with a pool: among several, which must give way is a choice. */
static void fix_maximum(Report *report, size_t service, double limit, const ConnectionBudget *all)
{
    const WorkloadSpec *workload = report->workload;
    const ConnectionBudget own = add_caller((ConnectionBudget){0}, workload, service);
    if (!workload_is_autoscaled(workload) || own.at_max == 0 || own.at_max < all->at_max) {
        return;
    }
    const double fitting = floor(limit / (own.at_max / workload->range.max));
    int32_t max = (int32_t)fmin(fitting, workload->range.max - 1);
    while (max > 0 && with_surge(workload, max) > fitting) {
        max--;
    }
    if (max >= MAX(workload->range.min, 1)) {
        report_fix(report, "Lower the maximum to the pods that can connect, even in a rollout.");
        report_set_autoscaler(report, SETTING_MAX_REPLICAS, max);
    }
}

void report_fix_connections(Report *report, size_t service, double limit, double wanted)
{
    const ConnectionBudget budget = connection_budget(report->spec, service);
    const char *name = service_name(report->spec, service);
    const double pool = budget.pods > 0 ? floor(limit / budget.pods) : 0;
    if (pool >= LEAST_USUAL_POOL) {
        fix_pools(report, service, pool);
    }
    report_fix(report, "Allow more connections to %s, or put a connection pooler in front of it.", name);
    report_set(report, "dependencies.%s.max_connections=%.0f", name,
               fmin(fmax(budget.in_rollout, budget.has_unpooled ? 2 * wanted : wanted), INT32_MAX));
    fix_maximum(report, service, limit, &budget);
    if (pool >= 1 && pool < LEAST_USUAL_POOL) {
        fix_pools(report, service, pool);
    }
}
