#include "models/traffic/requests/arrivals.h"

/* The queue's ring holds those that wait and, from `admitted_end` on, those that were announced. */
typedef struct {
    Server *server;
    uint64_t admitted_end;
    int64_t merged; /* the waiting requests that share an entry with another */
    double to_s, timeout_s;
} Step;

/* What the requests that have ended add up to. It is passed by value, so that it stays in registers. */
typedef struct {
    double free_s; /* when the last one ended */
    double cpu_s, stay_s, wait_s, longest_wait_s;
    int64_t completed, uncounted;
} Progress;

/* The integral of the requests in the ring from `next` on. */
static double time_behind_s(const Step *step, uint64_t next, double from_s, double to_s)
{
    const Ring *ring = &step->server->queue.entries;
    const int64_t admitted = MAX((int64_t)(step->admitted_end - next), 0);
    double sum_s = (double)(admitted + step->merged) * (to_s - from_s);
    for (uint64_t number = next + (uint64_t)admitted; number != ring->end; number++) {
        const double sent_s = ring_at(ring, number)->sent_s;
        if (sent_s >= to_s) {
            break;
        }
        sum_s += to_s - MAX(sent_s, from_s);
    }
    return sum_s;
}

/* When work that meets the end of a period or of the quota ends. After `latest_s`, nothing has changed. */
static double end_under_quota_s(const Step *step, uint64_t next, double at_s, bool was_idle, double work_s,
                                double latest_s)
{
    CpuQuota quota = step->server->quota;
    double throttled_s = 0;
    quota.awake = quota.awake && !was_idle;
    while (at_s <= latest_s) {
        const double due_s = cpu_quota_plan(&quota, at_s, 1);
        if (quota.throttled) {
            throttled_s += due_s - at_s + time_behind_s(step, next, at_s, due_s);
        } else if (at_s + work_s > due_s) {
            quota.left_s -= due_s - at_s;
            work_s -= due_s - at_s;
        } else if (at_s + work_s <= latest_s) {
            quota.left_s -= work_s;
            step->server->quota = quota;
            step->server->stats.throttled_s += throttled_s;
            return at_s + work_s;
        }
        at_s = due_s;
        cpu_quota_act(&quota, due_s);
    }
    return INFINITY;
}

/* False if it would not end within the step and its timeout. `next` is the request behind it. */
G_ALWAYS_INLINE static inline bool run(const Step *step, Progress *progress, Outcomes *outcomes,
                                       const Request *request, double work_s, uint64_t next, bool limited)
{
    Server *server = step->server;
    CpuQuota *quota = &server->quota;
    const Ring *ring = &server->queue.entries;
    const double sent_s = request->sent_s;
    const double start_s = MAX(progress->free_s, sent_s);
    const double latest_s = MIN(step->to_s, sent_s + step->timeout_s);
    double end_s = start_s + work_s;
    if (limited && (end_s >= quota->period_end_s || work_s >= quota->left_s)) {
        end_s = end_under_quota_s(step, next, start_s, start_s > progress->free_s, work_s, latest_s);
    } else if (limited && end_s <= latest_s) {
        quota->left_s -= work_s;
        quota->awake = true;
    }
    if (end_s > latest_s) {
        return false;
    }
    for (uint64_t behind = (uint64_t)MAX(server->peaks.waiting - step->merged, 0);
         G_UNLIKELY(behind < ring->end - next && ring_at(ring, next + behind)->sent_s < end_s); behind++) {
        server->peaks.waiting++;
    }
    const double since_s = MAX(sent_s, server->now_s);
    progress->longest_wait_s = MAX(progress->longest_wait_s, start_s - sent_s);
    progress->free_s = end_s;
    progress->cpu_s += work_s;
    progress->stay_s += end_s - since_s;
    progress->wait_s += start_s - since_s;
    progress->completed++;
    progress->uncounted += request->caller == CALLER_UNCOUNTED;
    outcomes_serve(outcomes, request, server->weight, end_s);
    return true;
}

/* Puts the announced requests up to `end` behind those that wait, and ends the ring there. */
static void admit(Step *step, uint64_t end, const Outcomes *outcomes)
{
    RequestQueue *queue = &step->server->queue;
    Ring *ring = &queue->entries;
    const QueueResolution resolution = server_queue_resolution(step->server, outcomes);
    const uint64_t waited_end =
        (int64_t)(step->admitted_end - ring->first) > 0 ? step->admitted_end : ring->first;
    ring->end = end - ring->first > resolution.entries ? waited_end : end;
    queue->length = (int64_t)ring_length(ring) + step->merged;
    for (uint64_t number = ring->end; number != end; number++) {
        const Request request = *ring_at(ring, number);
        request_queue_push(queue, &request, resolution);
    }
    step->admitted_end = end;
}

/* Leaves the server as it is when the last of those requests has ended, with `next` first in its queue. */
static void hand_back(Step *step, Progress progress, uint64_t next, Outcomes *outcomes)
{
    Server *server = step->server;
    Ring *ring = &server->queue.entries;
    const double inflight_s = progress.stay_s + time_behind_s(step, next, server->now_s, progress.free_s);
    uint64_t end = step->admitted_end;
    double offered = 0;
    int64_t uncounted = 0;
    for (; end != ring->end && ((int64_t)(end - next) < 0 || ring_at(ring, end)->sent_s < progress.free_s);
         end++) {
        uncounted += ring_at(ring, end)->caller == CALLER_UNCOUNTED;
        offered += ring_at(ring, end)->work.cpu;
    }
    if (next != ring->first) {
        server->last_begun_s = ring_at(ring, next - 1)->sent_s;
    }
    ring->first = next;
    admit(step, end, outcomes);
    server->held = server->callers = server->queue.length;
    server->deadline_s = request_queue_deadline_s(&server->queue, step->timeout_s);
    server->uncounted += uncounted - progress.uncounted;
    server->running = server->on_cpu.count = 0;
    server->begun.first = server->begun.end;
    server->now_s = progress.free_s;
    server->peaks.wait_s = progress.longest_wait_s;
    server->peaks.held = MAX(server->peaks.held, server->peaks.waiting + 1);
    server->stats.offered += offered;
    server->stats.cpu_s += progress.cpu_s;
    server->stats.inflight_s += inflight_s;
    server->stats.busy_worker_s +=
        outcomes->model.workers == 1 ? progress.stay_s - progress.wait_s : inflight_s;
    server->stats.completed += (double)progress.completed;
    server_resume(server, outcomes);
}

/* Serves all but the last of an entry's requests. False if one is left over. */
G_ALWAYS_INLINE static inline bool run_merged(Step *step, Progress *progress, Outcomes *outcomes,
                                              uint64_t number, double mean_s, bool limited)
{
    for (Request *entry = ring_at(&step->server->queue.entries, number); entry->count > 1; entry->count--) {
        step->merged--;
        if (!run(step, progress, outcomes, entry, entry->work.cpu * mean_s, number, limited)) {
            step->merged++;
            return false;
        }
        entry->work = work_draw(&outcomes->spare);
    }
    return true;
}

/* Serves all that it can within the step. False if that is none. */
G_ALWAYS_INLINE static inline bool run_in_turn(Step *step, Outcomes *outcomes, bool limited)
{
    const Server *server = step->server;
    const Ring ring = server->queue.entries;
    const double mean_s = outcomes->model.cpu_per_request.mean_s * server->state.slowdown;
    Progress progress = {.free_s = server->now_s};
    uint64_t next = ring.first;
    if (server->running > 0) {
        const double left_s = (heap_first_due(&server->on_cpu) - server->virtual_s) * server->state.slowdown;
        const Request *running = ring_at(&server->begun, server->begun.first);
        if (!run(step, &progress, outcomes, running, MAX(left_s, 0), next, limited)) {
            return false;
        }
    }
    progress.longest_wait_s = server->peaks.wait_s;
    while (step->merged > 0 && run_merged(step, &progress, outcomes, next, mean_s, limited) &&
           run(step, &progress, outcomes, ring_at(&ring, next), ring_at(&ring, next)->work.cpu * mean_s,
               next + 1, limited)) {
        next++;
    }
    while (step->merged == 0 && next != ring.end &&
           run(step, &progress, outcomes, ring_at(&ring, next), ring_at(&ring, next)->work.cpu * mean_s,
               next + 1, limited)) {
        next++;
    }
    if (progress.completed > 0) {
        hand_back(step, progress, next, outcomes);
    }
    return progress.completed > 0;
}

void arrivals_take(Server *server, Outcomes *outcomes, double to_s)
{
    Ring *ring = &server->queue.entries;
    const uint64_t end = ring->end;
    uint64_t next = end - (uint64_t)server->announced;
    Step step = {server, next, server->queue.length - (int64_t)(next - ring->first), to_s,
                 outcomes->try_timeout_s};
    server->announced = 0;
    const bool in_turn = arrivals_run_in_turn(server, &outcomes->model) && server->callers == server->held &&
                         server->running <= 1 && server->blocked == 0 &&
                         (server->running == 1 || !server->quota.throttled);
    /* With a quota and without, there is a loop of its own. */
    if (!in_turn || !(cpu_quota_is_set(&server->quota) ? run_in_turn(&step, outcomes, true)
                                                       : run_in_turn(&step, outcomes, false))) {
        ring->end = next;
    }
    /* Each of the rest takes at most its own slot of the ring, or one before it. */
    for (next = step.admitted_end; next != end; next++) {
        const Request request = *ring_at(ring, next);
        server_offer(server, outcomes, &request, request.sent_s);
    }
    server_catch_up(server, outcomes, to_s);
}
