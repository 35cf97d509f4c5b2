/* Time passing, from the lead-in before time 0 on. */
#include "models/traffic/requests/requests.h"

/* The lead-in lasts this many times a request's stay, and longer where lines are long and so settle slowly.
 */
#define LEAD_IN_STAYS 8.0
#define LEAD_IN_STAYS_PER_WAITING 4.0
#define LEAD_IN_MOST_REQUESTS 1e6 /* for the longer part */

int64_t requests_inflight(const Requests *engine)
{
    int64_t count = engine->shared.count + engine->books.again.count;
    for (guint i = 0; i < engine->pods->len; i++) {
        count += requests_pod_at(engine->pods, i)->server.callers;
    }
    return count;
}

static double lead_in_s(const Requests *engine, const TrafficTotals *expected, double rps)
{
    if (rps <= 0 || expected->inflight <= 0) {
        return 0;
    }
    const double lines = requests_is_queue(engine) ? 1 : MAX(engine->routed->len, 1);
    const double settling = expected->inflight * LEAD_IN_STAYS_PER_WAITING * expected->waiting / lines;
    return (expected->inflight * LEAD_IN_STAYS + MIN(settling, LEAD_IN_MOST_REQUESTS)) / rps;
}

/* An overloaded line has no steady length. The opening expects none there, and the run starts without. */
static void end_lead_in(Requests *engine, const TrafficTotals *expected)
{
    for (guint i = 0; i < engine->pods->len; i++) {
        RequestsPod *pod = requests_pod_at(engine->pods, i);
        if (pod->exists && traffic_pod_load(engine->opening, pod->twin).delay_s == 0) {
            server_drop_line(&pod->server, &engine->books);
        }
        pod->server.used = (TrafficUsage){0};
        pod->server.offered = 0;
    }
    if (expected->waiting == 0) {
        fifo_free(&engine->shared);
    }
    engine->books.totals = (TrafficTotals){0};
    engine->books.inherited = requests_inflight(engine);
}

/* Fills the pods by playing the load of second 0 for a while before it. The lead-in has random streams of its
 * own, since its length depends on the pods and the run's traffic must not. */
static void lead_in(Requests *engine)
{
    Source *source = &engine->source;
    source_follow_load(source, &engine->books.service, 0);
    routing_list_routes(engine);
    routing_renew_connections(engine, INFINITY);
    const Source for_the_run = *source;
    const TrafficTotals expected = traffic_totals(engine->opening);
    const double from_s = -lead_in_s(engine, &expected, source->rps);
    source->random = random_stream(random_bits(&engine->balancer));
    source->work.random = random_stream(random_bits(&engine->balancer));
    source_restart(source, from_s, source->rps);
    engine->shared_s = from_s;
    for (guint i = 0; i < engine->pods->len; i++) {
        requests_pod_at(engine->pods, i)->server.now_s = from_s;
    }
    dispatch_until(engine, 0, CALLER_BEFORE_RUN);
    end_lead_in(engine, &expected);
    *source = for_the_run;
    source_restart(source, 0, source->rps);
    g_clear_pointer(&engine->opening, traffic_free);
}

static void end_second(Requests *engine)
{
    const uint64_t slot = (uint64_t)(engine->stepped_ms / SECOND_MS) & (engine->history_size - 1);
    for (guint i = 0; i < engine->pods->len; i++) {
        RequestsPod *pod = requests_pod_at(engine->pods, i);
        if (pod->exists) {
            pod->history[slot] = pod->server.used;
            pod->last_offered = pod->server.offered;
            pod->server.offered = 0;
        }
    }
}

/* No further than `limit_ms`, the next burst or the next whole second. */
static void step(Requests *engine, TimeMs limit_ms)
{
    const Service *service = &engine->books.service;
    const TimeMs now_ms = engine->stepped_ms;
    source_follow_load(&engine->source, service, now_ms);
    dispatch_resume(engine, time_to_s(now_ms));
    dispatch_burst(engine, source_take_impulses(&engine->source, service, now_ms), time_to_s(now_ms));
    const TimeMs second_ms = time_floor(now_ms) + SECOND_MS;
    const TimeMs impulse_ms = load_reader_next_impulse_ms(&engine->source.load);
    const TimeMs end_ms = MIN(MIN(limit_ms, second_ms), impulse_ms);
    if (service->connection_lifetime_s > 0) {
        routing_renew_connections(engine, time_to_s(end_ms - now_ms));
    }
    dispatch_until(engine, time_to_s(end_ms), CALLER_WAITS);
    engine->stepped_ms = end_ms;
    if (end_ms == second_ms) {
        end_second(engine);
    }
}

void requests_step_to(Requests *engine, TimeMs to_ms)
{
    if (engine->opening && to_ms > 0) {
        lead_in(engine);
    }
    while (engine->stepped_ms < to_ms) {
        step(engine, to_ms);
    }
}
