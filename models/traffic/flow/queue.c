/* A queue at rest: reading, copying and moving what it holds. */
#include "models/traffic/flow/queue.h"

void queue_free(Queue *queue)
{
    line_free(&queue->waiting);
    line_free(&queue->doomed);
    line_free(&queue->started);
    *queue = (Queue){0};
}

Queue queue_copy(const Queue *queue)
{
    Queue copy = *queue;
    copy.waiting = copy.doomed = copy.started = (Line){0};
    line_append(&copy.waiting, &queue->waiting, 1);
    line_append(&copy.doomed, &queue->doomed, 1);
    line_append(&copy.started, &queue->started, 1);
    return copy;
}

TrafficPodLoad queue_load(const Queue *queue, const StationSpec *spec)
{
    const double line = queue->waiting.count + queue->abandoned;
    const double inflight = queue_work(queue) + queue->doomed.count;
    TrafficPodLoad load = {.inflight = inflight, .busy_workers = queue_busy_workers(queue, spec)};
    if (spec->capacity_rps > 0) {
        load.delay_s = MAX(0, line - queue_slowed(queue, spec)) / spec->capacity_rps;
        const double on_cores = queue->busy * (1 - spec->io_share);
        load.wanted_cores = MIN(MAX(queue->offered_rps * spec->cpu_s, on_cores * spec->cpu_s / spec->burn_s) +
                                    MAX(0, line - spec->capacity_rps) * spec->cpu_s,
                                spec->servers + spec->spare_cores);
    }
    return load;
}

void queue_finish(Queue *queue, const StationSpec *spec, Ledger *ledger)
{
    ledger_fail(ledger, FAILURE_TIMED_OUT, queue->doomed.count);
    line_append(&queue->started, &queue->waiting, 1);
    while (queue->started.count > 0) {
        const Cohort cohort = line_pop(&queue->started, INFINITY);
        ledger_serve(ledger, cohort.count, &cohort.wait, spec->burn_s);
    }
    queue_free(queue);
}

static bool is_near(double one, double other)
{
    return fabs(one - other) <= 0.02 * MIN(one, other);
}

bool queue_is_like(const Queue *queue, const Queue *other)
{
    return is_near(queue->busy, other->busy) && is_near(queue->in_io, other->in_io) &&
           is_near(queue->waiting.count, other->waiting.count) &&
           is_near(queue->abandoned, other->abandoned) && is_near(queue->doomed.count, other->doomed.count) &&
           is_near(queue->started.count, other->started.count);
}

void queue_blend(Queue *queue, const Queue *other, double part)
{
    line_resize(&queue->waiting, queue->waiting.count + (other->waiting.count - queue->waiting.count) * part);
    line_resize(&queue->doomed, queue->doomed.count + (other->doomed.count - queue->doomed.count) * part);
    line_resize(&queue->started, queue->started.count + (other->started.count - queue->started.count) * part);
    queue->abandoned += (other->abandoned - queue->abandoned) * part;
    queue->busy += (other->busy - queue->busy) * part;
    queue->in_io += (other->in_io - queue->in_io) * part;
    queue->owed_cpu_s += (other->owed_cpu_s - queue->owed_cpu_s) * part;
    queue->variance += (other->variance - queue->variance) * part;
}

void queue_move_started(Queue *into, Queue *from, double part)
{
    line_append(&into->started, &from->started, part);
    into->busy += from->busy * part;
    into->in_io += from->in_io * part;
    line_resize(&from->started, from->started.count * (1 - part));
    into->owed_cpu_s += from->owed_cpu_s * part;
    from->owed_cpu_s *= 1 - part;
    from->busy *= 1 - part;
    from->in_io *= 1 - part;
}

void queue_restart(Queue *into, const Queue *from, double now_s)
{
    for (size_t i = from->started.first; i < from->started.end; i++) {
        const Cohort *cohort = &from->started.cohorts[i];
        const double age_s = wait_mean_s(&cohort->wait) + now_s - (cohort->from_s + cohort->to_s) / 2;
        line_push(&into->waiting, &(Cohort){cohort->count, now_s, now_s, {.fixed_s = MAX(0, age_s)}});
    }
}
