#include "models/traffic/stepper.h"

#include "models/traffic/requests/delivery.h"

/* What flow simulates of one workload in a second, in requests; a pod costs about as much as one. */
#define SAMPLE_RPS 4000.0
#define LEAST_SAMPLE_PODS 16.0
/* A flood comes in batches, of which a pod still gets this many times what it can serve. */
#define FLOOD_FACTOR 8.0
#define LEAST_FLOOD_RPS 500.0 /* of batches, however few pods there are */
#define MOST_BURST_ARRIVALS 1e5

#define WARM_UP_MOST_REQUESTS 1e6 /* for the queue to settle */

enum {
    MERGE_PERIOD_S = 16
};

void stepper_take_up_changes(Traffic *traffic)
{
    Dispatcher *dispatcher = &traffic->dispatcher;
    dispatcher_refresh(dispatcher);
    traffic->lookup.stale = true;
    traffic->service_s = traffic->capacity_rps = 0;
    for (guint i = 0; i < dispatcher->balancer.routed->len; i++) {
        const Server *server = &endpoint_at(dispatcher->balancer.routed, i)->server;
        if (server->state.listening && !capacity_answers(&server->state)) {
            continue;
        }
        const double rps = capacity_rps(dispatcher_model(dispatcher), &server->state);
        const double service_s = capacity_service_s(dispatcher_model(dispatcher), &server->state);
        traffic->service_s = MAX(traffic->service_s, service_s);
        traffic->capacity_rps += server->state.listening ? rps * server->weight : 0;
    }
}

/* What users send depends on each answer that they get. */
static bool may_simplify(const Traffic *traffic)
{
    return traffic->engine == TRAFFIC_FLOW && !dispatcher_model(&traffic->dispatcher)->has_users;
}

/* A backlog keeps the pods busy after its load has gone. */
static double busy_rps(const Traffic *traffic, double rps)
{
    const Dispatcher *dispatcher = &traffic->dispatcher;
    double held = (double)dispatcher->shared.length;
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        const Server *server = &endpoint_at(dispatcher->endpoints, i)->server;
        held += (double)(server->weight * server_waiting(server));
    }
    return fmax(rps, fmin(held, traffic->capacity_rps));
}

/* Bounds what flow's next step costs. */
static void choose_sample(Traffic *traffic, double rps, double burst)
{
    if (!may_simplify(traffic)) {
        return;
    }
    Dispatcher *dispatcher = &traffic->dispatcher;
    const double pods = traffic->groups.count;
    const double largest = pods / LEAST_SAMPLE_PODS;
    const double size = largest < 2 ? 1 : fmin((busy_rps(traffic, rps + burst) + pods) / SAMPLE_RPS, largest);
    pod_groups_resize(&traffic->groups, (int32_t)MAX(size, 1), traffic->stepped_ms);
    stepper_refresh(traffic);
    const double sampled = dispatcher->balancer.sampled;
    const double flood = rps / MAX(FLOOD_FACTOR * traffic->capacity_rps, LEAST_FLOOD_RPS / sampled);
    const bool forwards = dispatcher_model(dispatcher)->kind == SERVER_HTTP && dispatcher->balancer.pods > 0;
    const double at_once = burst + (forwards ? (double)dispatcher->shared.length : 0);
    const double batch = MAX(flood, at_once * sampled / MOST_BURST_ARRIVALS);
    dispatcher->batch = (uint32_t)CLAMP(batch, 1, INT32_MAX);
}

/* The load at which the first pod is full, as pods differ in their capacity and in their share. 0 without
 * any. */
static double bottleneck_rps(const Traffic *traffic)
{
    const GPtrArray *routed = traffic->dispatcher.balancer.routed;
    double least_rps = INFINITY;
    for (guint i = 0; i < routed->len; i++) {
        const Endpoint *endpoint = endpoint_at(routed, i);
        const TrafficPodState *pod = &endpoint->server.state;
        if (capacity_answers(pod)) {
            least_rps =
                fmin(least_rps, capacity_rps(dispatcher_model(&traffic->dispatcher), pod) / endpoint->share);
        }
    }
    return traffic->capacity_rps > 0 ? least_rps : 0;
}

double stepper_warm_up_s(double service_s, double settling_s, double slowest_s, double simulated_rps)
{
    const double affordable_s = WARM_UP_MOST_REQUESTS / simulated_rps;
    return fmax(WARM_UP_SERVICES * service_s + fmin(settling_s, affordable_s), fmin(slowest_s, affordable_s));
}

/* Returns for how long. */
static double warm_up(Traffic *traffic, double rps)
{
    Dispatcher *dispatcher = &traffic->dispatcher;
    const Balancer *balancer = &dispatcher->balancer;
    choose_sample(traffic, rps, 0);
    double span_s = 0;
    const double utilization = rps / bottleneck_rps(traffic);
    if (rps > 0 && traffic->capacity_rps > 0) {
        const double settling_s = capacity_settling_s(
            dispatcher_model(dispatcher), balancer_usual_pod(balancer), balancer->pods, utilization);
        span_s = stepper_warm_up_s(traffic->service_s, utilization < 1 ? settling_s : 0,
                                   traffic->lookup.plan.slowest_s, rps * balancer->sampled);
    }
    dispatcher->now_s = time_to_s(traffic->stepped_ms);
    dispatcher_warm_up(dispatcher, span_s, span_s > 0 ? rps : 0,
                       random_mix(~traffic->key + (uint64_t)traffic->stepped_ms));
    if (utilization >= 1) { /* such a queue has no steady length */
        dispatcher_drop_queues(dispatcher);
    }
    traffic->simulating = true;
    return span_s;
}

void stepper_reseed(Traffic *traffic)
{
    const uint64_t key = random_mix(traffic->key + (uint64_t)traffic->stepped_ms);
    source_reseed(&traffic->dispatcher.source, key);
    traffic->dispatcher.balancer.random = random_stream(~key);
}

/* The pods may have changed since the last step, so the fullest is given the utilization that it had. They
 * are then simulated for a while, so that a load on the edge does not warm them up again and again. */
void stepper_simulate(Traffic *traffic)
{
    if (traffic->simulating || !traffic->started) {
        return;
    }
    stepper_refresh(traffic);
    const double rps =
        traffic->steady_utilization > 0 ? traffic->steady_utilization * bottleneck_rps(traffic) : 0;
    const double span_s = warm_up(traffic, rps);
    traffic->simulates_until_ms = traffic->stepped_ms + time_from_s(fmin(span_s, STEADY_SETTLING_S) / 2);
    stepper_reseed(traffic);
}

static inline bool is_steady(Traffic *traffic, double rps)
{
    Dispatcher *dispatcher = &traffic->dispatcher;
    const bool moves =
        fabs(rps - traffic->settled_rps) > STEADY_CHANGE * rps && (rps > 0 || !traffic->simulating);
    if (!may_simplify(traffic) || moves || (rps > 0 && rps < LOOKUP_MANY_RPS)) {
        return false;
    }
    if (!traffic->scales_on_inflight || rps == 0) {
        return lookup_plan(&traffic->lookup, dispatcher, rps);
    }
    /* A backlog's tail is much longer than its variance suggests. */
    const bool is_queue = dispatcher_model(dispatcher)->kind == SERVER_QUEUE;
    return (!is_queue || rps > SAMPLE_RPS) && lookup_plan(&traffic->lookup, dispatcher, rps) &&
           lookup_inflight_noise(&traffic->lookup) <= STEADY_INFLIGHT_NOISE;
}

static void merge_groups(Traffic *traffic)
{
    pod_groups_resize(&traffic->groups, POD_GROUPS_ANY_SIZE, traffic->stepped_ms);
    stepper_refresh(traffic);
}

/* Whether the step can be looked up; if so it is planned, and the servers are empty. */
static inline bool begin_lookup(Traffic *traffic, double rps)
{
    if (traffic->stepped_ms < traffic->simulates_until_ms || !is_steady(traffic, rps)) {
        return false;
    }
    if (traffic->simulating) {
        if (!lookup_matches_servers(&traffic->lookup, &traffic->dispatcher)) {
            return false;
        }
        dispatcher_drain(&traffic->dispatcher);
        traffic->simulating = false;
        merge_groups(traffic);
        return is_steady(traffic, rps);
    }
    return true;
}

int64_t stepper_take_burst(Traffic *traffic)
{
    LoadReader *load = &traffic->load;
    if (load_reader_next_impulse_ms(load) > traffic->stepped_ms) {
        return 0;
    }
    while (load_reader_next_impulse_ms(load) <= traffic->stepped_ms) {
        traffic->burst_owed += load_reader_take_impulse(load, dispatcher_model(&traffic->dispatcher));
    }
    const double count = floor(traffic->burst_owed + 0.5);
    traffic->burst_owed -= count;
    return (int64_t)count;
}

static void simulate_step(Traffic *traffic, TimeMs end_ms, double rps, int64_t burst)
{
    Dispatcher *dispatcher = &traffic->dispatcher;
    stepper_simulate(traffic);
    choose_sample(traffic, rps, (double)burst);
    if (traffic->stepped_ms % SECOND_MS == 0) {
        stepper_reseed(traffic);
    }
    if (burst > 0) {
        delivery_burst(dispatcher, burst);
        choose_sample(traffic, rps, 0);
    }
    dispatcher_run(dispatcher, time_to_s(end_ms), rps);
}

/* No further than `limit_ms`, the next burst or the next whole second. */
static inline void step(Traffic *traffic, TimeMs limit_ms)
{
    Dispatcher *dispatcher = &traffic->dispatcher;
    const ServerModel *model = dispatcher_model(dispatcher);
    const TimeMs now_ms = traffic->stepped_ms;
    const int64_t second = now_ms / SECOND_MS;
    const double rps = load_reader_rps(&traffic->load, model, now_ms);
    const int64_t burst = stepper_take_burst(traffic);
    const TimeMs second_ms = (second + 1) * SECOND_MS,
                 impulse_ms = load_reader_next_impulse_ms(&traffic->load);
    const TimeMs end_ms = MIN(MIN(limit_ms, second_ms), impulse_ms);
    const double span_s = end_ms - now_ms == SECOND_MS ? 1 : time_to_s(end_ms - now_ms);
    stepper_refresh(traffic);
    if (model->connection_lifetime_s > 0) {
        if (!traffic->simulating && now_ms % (MERGE_PERIOD_S * SECOND_MS) == 0) {
            merge_groups(traffic);
        }
        balancer_renew_connections(&dispatcher->balancer, model, span_s);
    }
    traffic->settled_rps = traffic->service_s <= 1 ? rps
                                                   : traffic->settled_rps + (rps - traffic->settled_rps) *
                                                                                span_s / traffic->service_s;
    if (burst == 0 && begin_lookup(traffic, rps)) {
        lookup_step(&traffic->lookup, dispatcher, second, span_s);
        traffic->steady_utilization = traffic->lookup.plan.utilization;
    } else {
        simulate_step(traffic, end_ms, rps, burst);
    }
    traffic->stepped_ms = end_ms;
    if (end_ms == second_ms) {
        pod_groups_end_second(&traffic->groups, second + 1);
    }
}

/* Most of a long run: the whole seconds that follow a step that was looked up, for as long as `step` would do
 * nothing but look them up too. */
__attribute__((flatten)) static void look_up_seconds(Traffic *traffic, TimeMs limit_ms)
{
    const ServerModel *model = dispatcher_model(&traffic->dispatcher);
    const LoadReader *load = &traffic->load;
    if (traffic->simulating || traffic->stepped_ms % SECOND_MS != 0 || !model->load ||
        model->connection_lifetime_s > 0 || traffic->service_s > 1 || traffic->scales_on_inflight) {
        return;
    }
    const TimeMs end_ms = MIN(limit_ms, load_reader_next_impulse_ms(load));
    const int64_t end_s = MIN(end_ms / SECOND_MS, load->end_s);
    int64_t second = traffic->stepped_ms / SECOND_MS;
    for (; second < end_s; second++) {
        const double rps = load->rps[second - load->first_s] * model->load_scale;
        if (rps < LOOKUP_MANY_RPS || !lookup_plan_serves(&traffic->lookup, rps)) {
            break;
        }
        traffic->settled_rps = rps;
        lookup_step(&traffic->lookup, &traffic->dispatcher, second, 1);
        pod_groups_end_second(&traffic->groups, second + 1);
    }
    traffic->stepped_ms = second * SECOND_MS;
}

/* A closed loop settles within a few of its rounds. */
static void warm_up_users(Traffic *traffic, double users)
{
    const double think_s = dispatcher_model(&traffic->dispatcher)->think.mean_s;
    const double round_s = fmax(think_s + traffic->service_s, users / traffic->capacity_rps);
    pod_groups_resize(&traffic->groups, 1, 0);
    dispatcher_warm_up(&traffic->dispatcher, traffic->capacity_rps > 0 ? WARM_UP_SERVICES * round_s : 0,
                       users, ~traffic->key);
    traffic->simulating = true;
}

void stepper_start(Traffic *traffic)
{
    const ServerModel *model = dispatcher_model(&traffic->dispatcher);
    const double rps = load_reader_rps(&traffic->load, model, 0);
    traffic->started = true;
    traffic->settled_rps = rps;
    stepper_refresh(traffic);
    if (model->has_users) {
        warm_up_users(traffic, rps);
    } else if (is_steady(traffic, rps)) {
        traffic->steady_utilization = traffic->lookup.plan.utilization;
    } else {
        warm_up(traffic, rps);
    }
}

void stepper_step_to(Traffic *traffic, TimeMs to_ms)
{
    g_assert(traffic->started || to_ms == 0);
    while (traffic->stepped_ms < to_ms) {
        step(traffic, to_ms);
        look_up_seconds(traffic, to_ms);
    }
}
