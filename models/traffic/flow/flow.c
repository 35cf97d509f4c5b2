/* The flow engine as traffic.h sees it: changes to pods, and readings. */
#include "models/traffic/flow/flow.h"

#include "models/base/prefetch.h"
#include "models/traffic/flow/noise.h"

/* A pod that is expected to hold less than this has finished. */
#define DRAINED 0.01

/* A gauge varies by no more than the arrivals of this time do, so a backlog that stands still has no noise.
 */
#define GAUGE_MEMORY_S 60.0

static const Flow *as_flow(const Traffic *traffic)
{
    return (const Flow *)traffic;
}

/* Brings the engine up to the time of a change. */
static Flow *begin_change(Traffic *traffic)
{
    Flow *flow = (Flow *)traffic;
    flow_step_to(flow, flow->now_ms);
    return flow;
}

static void end_change(Flow *flow)
{
    flow->stations_are_stale = true;
    if (flow->stepped_ms == 0) {
        flow_settle(flow);
    } else if (flow->service.kind == SERVICE_QUEUE) {
        flow_configure_pullers(flow);
    }
}

static void configure(Traffic *traffic, const Service *service)
{
    Flow *flow = begin_change(traffic);
    g_assert(service->kind == flow->service.kind);
    flow->service = *service;
    load_reader_forget(&flow->load);
    Ledger *ledger = &flow->ledger;
    ledger_configure(ledger, service, MAX(0, flow_inflight(flow) - ledger->due - ledger->inherited));
    end_change(flow);
}

static Traffic *create(const Service *service, const TrafficSetup *setup)
{
    Flow *flow = g_new0(Flow, 1);
    flow->service = *service;
    flow->noise = random_stream(random_key(setup->seed, setup->workload, "counting noise"));
    flow->ledger.latencies = latencies_new(setup->latency_shapes);
    load_reader_init(&flow->load, setup);
    groups_init(&flow->groups, traffic_history_slots(setup));
    configure(&flow->traffic, service);
    return &flow->traffic;
}

static void destroy(Traffic *traffic)
{
    Flow *flow = (Flow *)traffic;
    groups_free(&flow->groups);
    queue_free(&flow->backlog);
    line_free(&flow->held);
    ledger_free(&flow->ledger);
    load_reader_clear(&flow->load);
    g_free(flow);
}

static void advance(Traffic *traffic, TimeMs to_ms)
{
    Flow *flow = (Flow *)traffic;
    g_assert(to_ms >= flow->now_ms);
    flow->now_ms = to_ms;
    flow_step_to(flow, time_floor(to_ms));
}

/* The part of a backlog's started messages that one of these pods has. */
static double part_of_pullers(const Flow *flow, const Group *group)
{
    return MIN(1, group->station.spec.capacity_rps / flow->pullers.spec.capacity_rps);
}

/* At time 0 pods are filled afresh after each change, and alike ones must not be told apart by that. */
static void empty_before_settling(Flow *flow)
{
    for (guint i = 0; flow->stepped_ms == 0 && i < flow->groups.all->len; i++) {
        Group *group = groups_at(&flow->groups, i);
        queue_free(&group->queue);
        group->connected = 0;
    }
    if (flow->stepped_ms == 0) {
        queue_free(&flow->backlog);
    }
}

static TrafficPod add_pod(Traffic *traffic, const TrafficPodState *state)
{
    Flow *flow = begin_change(traffic);
    empty_before_settling(flow);
    flow->routed_pods += state->routed;
    Placement placement = {.state = *state, .spec = station_spec(&flow->service, state, flow->routed_pods)};
    const TrafficPod pod = groups_add_pod(&flow->groups, &placement);
    end_change(flow);
    return pod;
}

static void change_pod(Traffic *traffic, TrafficPod pod, const TrafficPodState *state)
{
    if (traffic_pod_states_equal(&groups_of_pod(&as_flow(traffic)->groups, pod)->state, state)) {
        return;
    }
    Flow *flow = begin_change(traffic);
    empty_before_settling(flow);
    const Group *group = groups_of_pod(&flow->groups, pod);
    flow->routed_pods += state->routed - group->state.routed;
    Placement placement = {.state = *state,
                           .spec = station_spec(&flow->service, state, flow->routed_pods),
                           .queue = queue_copy(&group->queue),
                           .connected = state->routed ? group->connected : 0};
    if (flow_pulls(flow, state)) {
        queue_move_started(&flow->backlog, &placement.queue, 1);
    } else if (flow_pulls(flow, &group->state)) {
        queue_move_started(&placement.queue, &flow->backlog, part_of_pullers(flow, group));
    }
    groups_move_pod(&flow->groups, pod, &placement);
    end_change(flow);
}

static bool pod_is_drained(const Traffic *traffic, TrafficPod pod)
{
    const Group *group = groups_of_pod(&as_flow(traffic)->groups, pod);
    return !group->state.routed && queue_work(&group->queue) + group->queue.doomed.count < DRAINED;
}

static void remove_pod(Traffic *traffic, TrafficPod pod)
{
    Flow *flow = begin_change(traffic);
    empty_before_settling(flow);
    const Group *group = groups_of_pod(&flow->groups, pod);
    const double now_s = time_to_s(flow->now_ms);
    Queue queue = queue_copy(&group->queue);
    if (flow_pulls(flow, &group->state)) {
        queue_move_started(&queue, &flow->backlog, part_of_pullers(flow, group));
    }
    if (pod_is_drained(traffic, pod)) {
        queue_finish(&queue, &group->station.spec, &flow->ledger);
    } else if (flow->service.kind == SERVICE_QUEUE) {
        flow->ledger.totals.interrupted += queue.started.count;
        queue_restart(&flow->backlog, &queue, now_s);
    } else {
        ledger_fail(&flow->ledger, FAILURE_POD_DIED, queue_inflight(&queue));
    }
    queue_free(&queue);
    flow->routed_pods -= group->state.routed;
    groups_remove_pod(&flow->groups, pod);
    end_change(flow);
}

static TrafficTotals totals(const Traffic *traffic)
{
    const Flow *flow = as_flow(traffic);
    TrafficTotals result = flow->ledger.totals;
    result.inflight = flow_inflight(flow);
    result.unfinished = MAX(0, result.inflight - flow->ledger.inherited);
    result.waiting = flow_waiting(flow);
    return result;
}

static TrafficPodLoad load_of_member(const Flow *flow, const Group *group)
{
    if (!flow_pulls(flow, &group->state)) {
        return queue_load(&group->queue, &group->station.spec);
    }
    /* The backlog is not in the pod, and does not delay what else it is asked. */
    const TrafficPodLoad all = queue_load(&flow->backlog, &flow->pullers.spec);
    const double part = part_of_pullers(flow, group);
    const double pulled = MIN(all.busy_workers * part, group->station.spec.workers);
    return (TrafficPodLoad){
        .inflight = pulled, .busy_workers = pulled, .wanted_cores = all.wanted_cores * part};
}

static TrafficPodLoad pod_load(const Traffic *traffic, TrafficPod pod)
{
    return load_of_member(as_flow(traffic), groups_of_pod(&as_flow(traffic)->groups, pod));
}

static double most_wanted_cores(const Traffic *traffic)
{
    const Flow *flow = as_flow(traffic);
    double most = 0;
    for (guint i = 0; i < flow->groups.all->len; i++) {
        const double wanted = load_of_member(flow, groups_at(&flow->groups, i)).wanted_cores;
        most = MAX(most, wanted);
    }
    return most;
}

static TrafficUsage pod_usage(const Traffic *traffic, TrafficPod pod, TimeMs at_ms)
{
    return groups_pod_usage(&as_flow(traffic)->groups, pod, at_ms / SECOND_MS);
}

static void prefetch_all(const Traffic *traffic)
{
    const Flow *flow = as_flow(traffic);
    prefetch(flow, sizeof *flow);
    for (guint i = 0; i < flow->groups.all->len; i++) {
        prefetch(groups_at(&flow->groups, i), sizeof(Group));
    }
}

static void prefetch_pod(const Traffic *traffic, TrafficPod handle)
{
    prefetch(groups_pod_at(&as_flow(traffic)->groups, handle), sizeof(FlowPod));
}

static void take_latencies(Traffic *traffic, Histogram *latencies)
{
    latencies_take(((Flow *)traffic)->ledger.latencies, latencies);
}

static TrafficUsage blur_usage(Traffic *traffic, TrafficPod pod, TrafficUsage used, double span_s)
{
    Flow *flow = (Flow *)traffic;
    const StationSpec *spec = &groups_of_pod(&flow->groups, pod)->station.spec;
    return noise_usage(&flow->noise, &flow->service, used.cpu_s, used.completed, spec->usable_cores * span_s);
}

static double blur_count(Traffic *traffic, double count)
{
    Flow *flow = (Flow *)traffic;
    return flow->service.arrivals == ARRIVALS_POISSON ? noise_count(&flow->noise, count) : count;
}

static double blur_gauge(Traffic *traffic, double inflight)
{
    const double changing = MIN(inflight, as_flow(traffic)->latest_rps * GAUGE_MEMORY_S);
    return inflight - changing + blur_count(traffic, changing);
}

const TrafficEngineType FLOW_ENGINE = {
    .create = create,
    .destroy = destroy,
    .configure = configure,
    .advance = advance,
    .add_pod = add_pod,
    .change_pod = change_pod,
    .pod_is_drained = pod_is_drained,
    .remove_pod = remove_pod,
    .totals = totals,
    .pod_load = pod_load,
    .most_wanted_cores = most_wanted_cores,
    .pod_usage = pod_usage,
    .prefetch = prefetch_all,
    .prefetch_pod = prefetch_pod,
    .take_latencies = take_latencies,
    .blur_usage = blur_usage,
    .blur_count = blur_count,
    .blur_gauge = blur_gauge,
};
