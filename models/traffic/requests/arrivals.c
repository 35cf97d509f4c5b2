#include "models/traffic/requests/arrivals.h"

/* The queue's ring holds those that wait and, from `admitted_end` on, those that were announced. */
typedef struct {
    Server *server;
    Ring ring; /* a copy, whose `first` is the next to run */
    uint64_t admitted_end;
    double from_s, free_s; /* when the step began, and when the last request ended */
    double cpu_s, inflight_s;
    int64_t completed, uncounted;
} Turns;

/* The integral of the requests that are behind the one on the core. */
static double time_behind_s(const Turns *turns, uint64_t next, double from_s, double to_s)
{
    const int64_t admitted = MAX((int64_t)(turns->admitted_end - next), 0);
    double sum_s = (double)admitted * (to_s - from_s);
    for (uint64_t number = next + (uint64_t)admitted; number != turns->ring.end; number++) {
        const double sent_s = ring_at(&turns->ring, number)->sent_s;
        if (sent_s >= to_s) {
            break;
        }
        sum_s += to_s - MAX(sent_s, from_s);
    }
    return sum_s;
}

/* When work that meets the end of a period or of the quota ends. After `latest_s`, nothing has changed. */
static double end_under_quota_s(const Turns *turns, uint64_t next, double at_s, double work_s,
                                double latest_s)
{
    CpuQuota quota = turns->server->quota;
    double throttled_s = 0;
    quota.awake = quota.awake && at_s == turns->free_s;
    while (at_s <= latest_s) {
        const double due_s = cpu_quota_plan(&quota, at_s, 1);
        if (quota.throttled) {
            throttled_s += due_s - at_s + time_behind_s(turns, next, at_s, due_s);
        } else if (at_s + work_s > due_s) {
            quota.left_s -= due_s - at_s;
            work_s -= due_s - at_s;
        } else if (at_s + work_s <= latest_s) {
            quota.left_s -= work_s;
            turns->server->quota = quota;
            turns->server->stats.throttled_s += throttled_s;
            return at_s + work_s;
        }
        at_s = due_s;
        cpu_quota_act(&quota, due_s);
    }
    return INFINITY;
}

/* False if it would not end by `to_s` and within its timeout. `next` is the request behind it. */
static inline bool run(Turns *turns, Outcomes *outcomes, const Request *request, double work_s, uint64_t next,
                       double to_s)
{
    Server *server = turns->server;
    CpuQuota *quota = &server->quota;
    const double start_s = MAX(turns->free_s, request->sent_s);
    const double latest_s = MIN(to_s, request->sent_s + outcomes->try_timeout_s);
    double end_s = start_s + work_s;
    if (cpu_quota_is_set(quota) && (end_s >= quota->period_end_s || work_s >= quota->left_s)) {
        end_s = end_under_quota_s(turns, next, start_s, work_s, latest_s);
    } else if (end_s <= latest_s) {
        quota->left_s -= work_s;
        quota->awake = true;
    }
    if (end_s > latest_s) {
        return false;
    }
    ServerPeaks *peaks = &server->peaks;
    peaks->wait_s = MAX(peaks->wait_s, start_s - request->sent_s);
    while (G_UNLIKELY((uint64_t)peaks->waiting < turns->ring.end - next &&
                      ring_at(&turns->ring, next + (uint64_t)peaks->waiting)->sent_s < end_s)) {
        peaks->waiting++;
    }
    turns->free_s = end_s;
    turns->cpu_s += work_s;
    turns->inflight_s += end_s - MAX(request->sent_s, turns->from_s);
    turns->completed++;
    turns->uncounted += request->caller == CALLER_UNCOUNTED;
    outcomes_serve(outcomes, request, server->weight, end_s);
    return true;
}

/* Leaves the server as it is when the last of those requests has ended. */
static void hand_back(Turns *turns, Outcomes *outcomes, double busy_s)
{
    Server *server = turns->server;
    const Ring *ring = &turns->ring;
    turns->inflight_s += time_behind_s(turns, ring->first, turns->from_s, turns->free_s);
    for (; turns->admitted_end != ring->end; turns->admitted_end++) {
        const Request *request = ring_at(ring, turns->admitted_end);
        if ((int64_t)(turns->admitted_end - ring->first) >= 0 && request->sent_s >= turns->free_s) {
            break;
        }
        server->uncounted += request->caller == CALLER_UNCOUNTED;
        server->stats.offered += request->work.cpu;
        server->deadline_s = MIN(server->deadline_s, request->sent_s + outcomes->try_timeout_s);
    }
    server->queue.entries.first = ring->first;
    server->held = server->callers = server->queue.length = (int64_t)(turns->admitted_end - ring->first);
    server->uncounted -= turns->uncounted;
    server->running = server->on_cpu.count = 0;
    server->begun.first = server->begun.end;
    server->now_s = turns->free_s;
    server->peaks.held = MAX(server->peaks.held, server->peaks.waiting + 1);
    server->stats.cpu_s += turns->cpu_s;
    server->stats.inflight_s += turns->inflight_s;
    server->stats.busy_worker_s += outcomes->service.workers == 1 ? busy_s : turns->inflight_s;
    server->stats.completed += (double)turns->completed;
    server_resume(server, outcomes);
}

/* Serves all that it can by `to_s`. Returns the first request that has yet to be offered. */
static uint64_t run_in_turn(Server *server, Outcomes *outcomes, uint64_t admitted_end, double to_s)
{
    Turns turns = {server, server->queue.entries, admitted_end, .from_s = server->now_s,
                   .free_s = server->now_s};
    Ring *ring = &turns.ring;
    const double mean_s = outcomes->service.cpu_per_request.mean_s * server->state.slowdown;
    if (server->running > 0) {
        const double left_s = (heap_first_due(&server->on_cpu) - server->virtual_s) * server->state.slowdown;
        const ServerPeaks before = server->peaks;
        if (!run(&turns, outcomes, ring_at(&server->begun, server->begun.first), MAX(left_s, 0), ring->first,
                 to_s)) {
            return admitted_end;
        }
        server->peaks.wait_s = before.wait_s;
    }
    double idle_s = 0;
    for (; ring->first != ring->end; ring->first++) {
        const Request *request = ring_at(ring, ring->first);
        const double gap_s = request->sent_s - turns.free_s;
        if (!run(&turns, outcomes, request, request->work.cpu * mean_s, ring->first + 1, to_s)) {
            break;
        }
        idle_s += MAX(gap_s, 0);
        server->last_begun_s = request->sent_s;
    }
    if (turns.completed > 0) {
        hand_back(&turns, outcomes, turns.free_s - turns.from_s - idle_s);
    }
    return turns.admitted_end;
}

void arrivals_take(Server *server, Outcomes *outcomes, double to_s)
{
    Ring *ring = &server->queue.entries;
    const uint64_t end = ring->end;
    uint64_t next = end - (uint64_t)server->announced;
    const bool all_single = (int64_t)(next - ring->first) == server->queue.length;
    server->announced = 0;
    if (arrivals_run_in_turn(server, &outcomes->service) && all_single && server->callers == server->held &&
        server->running <= 1 && server->blocked == 0 && (server->running == 1 || !server->quota.throttled)) {
        next = run_in_turn(server, outcomes, next, to_s);
    }
    /* Each of the rest takes at most its own slot of the ring, or one before it. */
    for (ring->end = next; next != end; next++) {
        const Request request = *ring_at(ring, next);
        server_offer(server, outcomes, &request, request.sent_s);
    }
    server_catch_up(server, outcomes, to_s);
}
