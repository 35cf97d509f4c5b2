#include "sim/record/findings/call_stats.h"

#include "sim/spec/services.h"

typedef struct {
    ServiceStats stats;
    const ServerModel *model; /* the version in force */
    TrafficTotals traffic;    /* these three since time 0 */
    double ready_s;
    CallTotals *call_totals;
    CallTotals *taken; /* as of graph_stats_take_delay_s */
    CallStats *calls;
    double retried; /* the requests of the minute that a retry led to */
} Service;

struct GraphStats {
    const Spec *spec;
    TimeMs at_ms;
    Service services[];
};

GraphStats *graph_stats_new(const Spec *spec)
{
    if (!spec_has_calls(spec)) {
        return NULL;
    }
    GraphStats *graph = g_malloc0(sizeof(GraphStats) + service_count(spec) * sizeof(Service));
    graph->spec = spec;
    for (size_t i = 0; i < service_count(spec); i++) {
        graph->services[i].call_totals = g_new0(CallTotals, service_model(spec, i)->call_count);
        graph->services[i].taken = g_new0(CallTotals, service_model(spec, i)->call_count);
        graph->services[i].calls = g_new0(CallStats, service_model(spec, i)->call_count);
    }
    return graph;
}

void graph_stats_free(GraphStats *graph)
{
    for (size_t i = 0; i < service_count(graph->spec); i++) {
        g_free(graph->services[i].call_totals);
        g_free(graph->services[i].taken);
        g_free(graph->services[i].calls);
    }
    g_free(graph);
}

static void take_traffic(Service *service, const TrafficTotals *now)
{
    ServiceStats *stats = &service->stats;
    stats->requests = now->requests - service->traffic.requests;
    stats->served = now->served - service->traffic.served;
    stats->too_slow = now->too_slow - service->traffic.too_slow;
    stats->latency_s =
        stats->served > 0 ? (now->latency_sum_s - service->traffic.latency_sum_s) / stats->served : NAN;
    service->traffic = *now;
}

static void update_workload(Service *service, const WorkloadView *view, double span_s)
{
    ServiceStats *stats = &service->stats;
    const TrafficPodState pod = workload_pod_state(&view->spec->app, &view->spec->pod);
    const double ready_s = view->ready_s - service->ready_s;
    service->model = &view->spec->app.model;
    service->ready_s = view->ready_s;
    take_traffic(service, &view->traffic);
    stats->service_s = capacity_service_s(service->model, &pod);
    stats->capacity_rps = ready_s > 0 ? ready_s / span_s * capacity_rps(service->model, &pod) : 0;
    stats->utilization = ready_s > 0 ? stats->requests / span_s / stats->capacity_rps : INFINITY;
}

static void update_dependency(Service *service, const DependencyView *view, double span_s)
{
    ServiceStats *stats = &service->stats;
    service->model = &view->spec->model;
    stats->dependency = view->spec;
    stats->connections = view->connections;
    stats->service_s = service->model->cpu_per_request.mean_s;
    stats->capacity_rps = dependency_capacity_rps(view->spec);
    stats->utilization = (view->traffic.cpu_s - service->traffic.cpu_s) / span_s / view->spec->concurrency;
    take_traffic(service, &view->traffic);
}

static CallTotals totals_since(const CallTotals *now, const CallTotals *before)
{
    return (CallTotals){.calls = now->calls - before->calls,
                        .failed = now->failed - before->failed,
                        .tries = now->tries - before->tries,
                        .timed_out = now->timed_out - before->timed_out,
                        .refused = now->refused - before->refused,
                        .latency_s = now->latency_s - before->latency_s,
                        .worker_s = now->worker_s - before->worker_s,
                        .pool_wait_s = now->pool_wait_s - before->pool_wait_s};
}

static double delay_s(const GraphStats *graph, const CallModel *call, const CallTotals *totals)
{
    const double in_turn = totals->calls > 0 && call->per_request > 0
                               ? totals->calls * capacity_calls_in_turn(call) / call->per_request
                               : 0;
    const Service *callee = &graph->services[call->callee];
    const bool is_awaited = service_model(graph->spec, call->callee)->kind != SERVER_QUEUE;
    return is_awaited ? fmax(totals->worker_s - in_turn * callee->stats.service_s, 0) : 0;
}

static void update_calls(GraphStats *graph, const World *world, size_t workload)
{
    Service *service = &graph->services[workload];
    for (size_t i = 0; i < service->model->call_count; i++) {
        const CallModel *call = &service->model->calls[i];
        const CallTotals now = world_call(world, workload, i);
        const CallTotals totals = totals_since(&now, &service->call_totals[i]);
        service->call_totals[i] = now;
        service->calls[i] = (CallStats){.model = call,
                                        .callee = &graph->services[call->callee].stats,
                                        .totals = totals,
                                        .delay_s = delay_s(graph, call, &totals)};
    }
}

/* A service's own load is what reached it and was not a call. */
static void update_demand(GraphStats *graph, double span_s)
{
    const Spec *spec = graph->spec;
    for (size_t i = 0; i < service_count(spec); i++) {
        Service *service = &graph->services[i];
        service->retried = 0;
        service->stats.demand_rps = service->model->load ? service->stats.requests / span_s : 0;
    }
    for (size_t i = 0; i < service_count(spec); i++) {
        const Service *caller = &graph->services[spec->call_order[i]];
        for (size_t k = 0; k < caller->model->call_count; k++) {
            CallStats *call = &caller->calls[k];
            Service *callee = &graph->services[call->model->callee];
            call->demand_rps = fmax(caller->stats.demand_rps, 0) * call->model->per_request;
            const double retried_share = fmin(caller->retried / fmax(caller->stats.requests, 1), 1);
            /* A request counts once however often its client tries it, so the demand bounds these. */
            call->first_tries = fmin(call->totals.calls * (1 - retried_share), call->demand_rps * span_s);
            callee->retried += fmax(call->totals.tries - call->first_tries, 0);
            callee->stats.demand_rps +=
                call->demand_rps - (callee->model->load ? call->totals.tries / span_s : 0);
        }
    }
}

void graph_stats_update(GraphStats *graph, const World *world, TimeMs now_ms)
{
    const Spec *spec = graph->spec;
    const double span_s = time_to_s(MAX(now_ms - graph->at_ms, 1));
    graph->at_ms = now_ms;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadView view = world_workload(world, i);
        update_workload(&graph->services[i], &view, span_s);
    }
    for (size_t i = 0; i < spec->dependency_count; i++) {
        const DependencyView view = world_dependency(world, i);
        update_dependency(&graph->services[spec->workload_count + i], &view, span_s);
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        update_calls(graph, world, i);
    }
    update_demand(graph, span_s);
}

const ServiceStats *graph_stats_service(const GraphStats *graph, size_t service)
{
    return &graph->services[service].stats;
}

const CallStats *graph_stats_calls(const GraphStats *graph, size_t workload)
{
    return graph->services[workload].calls;
}

double graph_stats_take_delay_s(GraphStats *graph, const World *world, size_t workload)
{
    Service *service = &graph->services[workload];
    double sum_s = 0;
    for (size_t i = 0; service->model && i < service->model->call_count; i++) {
        const CallTotals now = world_call(world, workload, i);
        const CallTotals totals = totals_since(&now, &service->taken[i]);
        service->taken[i] = now;
        sum_s += delay_s(graph, &service->model->calls[i], &totals);
    }
    return sum_s;
}
