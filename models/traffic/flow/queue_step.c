/* A queue in motion. Waits are the ages of those who reach a server, spread by the variance that the line's
 * length has had time to build up. */
#include <gsl/gsl_cdf.h>

#include "models/traffic/flow/plan.h"

double queue_refusals(const Queue *queue, Station *station, const Offer *offer)
{
    return plan_step(queue, station, offer).refused;
}

/* A wait with this mean. If it is short, it stands for a few long waits and many of none. */
static inline Wait spread_wait(const StationSpec *spec, const Plan *plan, double mean_s)
{
    if (mean_s <= 1e-6 * spec->serve_s) {
        return (Wait){0};
    }
    const double turn_s = 1 / spec->capacity_rps;
    const double usual_s = plan->steady.wait * turn_s;
    Wait wait = {
        .share = 1, .mean_s = mean_s, .limit_s = spec->serves_abandoned ? INFINITY : spec->timeout_s};
    if (mean_s < usual_s * plan->steady.wait_share) {
        wait.share = plan->steady.wait_share;
        wait.mean_s = mean_s / wait.share;
    } else if (mean_s < usual_s) {
        wait.share = mean_s / usual_s;
        wait.mean_s = usual_s;
    }
    wait.mean_s = MIN(wait.mean_s, wait.limit_s);
    const double turns = wait.mean_s * spec->capacity_rps;
    const double variance =
        plan->steady.wait > 0 ? plan->variance : spec->service_cv2 * turns + plan->variance;
    wait.variance_s2 = MIN(variance * turn_s * turn_s, 4 * wait.mean_s * wait.mean_s);
    if (spec->places < STATION_NO_LIMIT && spec->io_share == 0) {
        const double most_turns = spec->places + 1 + 6 * sqrt((spec->places + 1) * spec->service_cv2);
        wait.limit_s = MIN(wait.limit_s, MAX(most_turns * turn_s, wait.mean_s));
    }
    return wait;
}

/* Where a pod works for callers who have gone: the share that it reaches too late. The rest waited less. */
static double cut_off_late(Wait *wait, double timeout_s)
{
    const double room_s = timeout_s - wait->mean_s;
    if (wait->share == 0 ||
        (room_s > 0 && room_s * room_s >= OUT_OF_REACH * OUT_OF_REACH * wait->variance_s2)) {
        return 0;
    }
    const double shape = wait->mean_s * wait->mean_s / wait->variance_s2;
    double in_time = room_s >= 0;
    if (shape < 1e4) {
        const double scale_s = wait->mean_s / shape;
        in_time = gsl_cdf_gamma_P(timeout_s, shape, scale_s);
        if (in_time > 1e-9) {
            const double mean_s = wait->mean_s * gsl_cdf_gamma_P(timeout_s, shape + 1, scale_s) / in_time;
            const double square_s2 =
                wait->mean_s * (wait->mean_s + scale_s) * gsl_cdf_gamma_P(timeout_s, shape + 2, scale_s);
            wait->variance_s2 = MAX(0, square_s2 / in_time - mean_s * mean_s);
            wait->mean_s = mean_s;
        }
    }
    wait->mean_s = MIN(wait->mean_s, timeout_s);
    wait->limit_s = timeout_s;
    const double late = wait->share * (1 - in_time);
    wait->share = late < 1 ? MIN(1, wait->share * in_time / (1 - late)) : 0;
    return late;
}

/* What every part of one step works with. */
typedef struct {
    Queue *queue;
    const StationSpec *spec;
    const Offer *offer;
    const Plan *plan;
    Ledger *ledger;
} Move;

static inline void start(const Move *move, Cohort *cohort, double mean_wait_s)
{
    const double held_s = cohort->wait.fixed_s;
    cohort->wait = spread_wait(move->spec, move->plan, mean_wait_s);
    cohort->wait.fixed_s = held_s;
    if (move->spec->serves_abandoned) {
        const double late = cohort->count * cut_off_late(&cohort->wait, move->spec->timeout_s);
        ledger_fail(move->ledger, FAILURE_TIMED_OUT, move->offer->pods * late);
        cohort->count -= late;
    }
    /* A remainder with much the same wait goes along, which halves the work of recording latencies. */
    Line *started = &move->queue->started;
    if (started->end - started->first == 1 && 4 * started->count < cohort->count) {
        const double wait_s = wait_mean_s(&cohort->wait);
        if (fabs(wait_mean_s(&started->cohorts[started->first].wait) - wait_s) <= 0.1 * wait_s) {
            cohort->count += started->count;
            line_empty(started);
        }
    }
    line_push(started, cohort);
}

/* Starts those of one cohort evenly between two times, in as many slices as their waits differ. */
static void start_slices(const Move *move, const Cohort *cohort, double from_s, double to_s)
{
    const double first_s = MAX(0, from_s - cohort->from_s);
    const double last_s = MAX(0, to_s - cohort->to_s);
    const double longest_s = MAX(first_s, last_s) + move->spec->serve_s + move->spec->after_s;
    const int slices = 1 + (int)(32 * fabs(last_s - first_s) / longest_s);
    for (int i = 0; i < slices; i++) {
        Cohort slice = {cohort->count / slices, from_s, to_s, cohort->wait};
        start(move, &slice, first_s + (last_s - first_s) * (i + 0.5) / slices);
    }
}

static void start_from_line(const Move *move, double count, double from_s, double span_s)
{
    if (count <= 0) {
        return;
    }
    Queue *queue = move->queue;
    double taken = MIN(count, queue->abandoned);
    queue->abandoned -= taken;
    while (count - taken > 1e-12 * count && queue->waiting.count > 0) {
        const Cohort cohort = line_pop(&queue->waiting, count - taken);
        start_slices(move, &cohort, from_s + span_s * taken / count,
                     from_s + span_s * (taken + cohort.count) / count);
        taken += cohort.count;
    }
}

/* A short line that hardly changes, in which everyone waits as in the steady state. */
static inline bool is_steady(const Move *move, double starting)
{
    const Queue *queue = move->queue;
    const Line *line = &queue->waiting;
    if (move->plan->steady.utilization == 0 || queue->abandoned > 0 || line->count > starting ||
        move->plan->line > starting || line->count > 1.2 * move->plan->line + 0.2) {
        return false;
    }
    const Cohort *head = line->count > 0 ? &line->cohorts[line->first] : NULL;
    return !head || (head->wait.fixed_s == 0 && head->from_s >= move->offer->from_s - 1);
}

/* Returns how many reach a server. */
static inline double move_line(const Move *move)
{
    Queue *queue = move->queue;
    const Plan *plan = move->plan;
    const Offer *offer = move->offer;
    const double end_s = offer->from_s + offer->span_s;
    const double before = queue_line(queue);
    const double admitted = MAX(0, offer->count - plan->refused - plan->doomed);
    const double starting = MAX(0, before + admitted - plan->line);
    if (starting > 0 && is_steady(move, starting)) {
        const double wait_s = plan->line * offer->span_s / starting;
        start(move, &(Cohort){.count = starting, .from_s = offer->from_s, .to_s = end_s}, wait_s);
        line_empty(&queue->waiting);
        line_push(&queue->waiting, &(Cohort){.count = plan->line, .from_s = end_s - wait_s, .to_s = end_s});
        return starting;
    }
    line_push(&queue->waiting, &(Cohort){admitted, offer->from_s, end_s, {.fixed_s = offer->held_s}});

    /* A line shrinks at full capacity, which may take only the first part of the step. */
    const double capacity_rps = move->spec->capacity_rps;
    const double spare = capacity_rps * offer->span_s - admitted;
    double rush_s = 0;
    if (before > plan->line && spare > 0) {
        rush_s = offer->span_s * MIN(1, (before - plan->line) / spare);
    }
    const double rushed =
        admitted > 0 && rush_s < offer->span_s ? MIN(starting, capacity_rps * rush_s) : starting;
    start_from_line(move, rushed, offer->from_s, rush_s);
    start_from_line(move, starting - rushed, offer->from_s + rush_s, offer->span_s - rush_s);
    if (plan->line == 0) {
        start_from_line(move, queue_line(queue) * 2, end_s, 0); /* what rounding has left */
    }
    return starting;
}

static inline void time_out(const Move *move)
{
    Queue *queue = move->queue;
    const Offer *offer = move->offer;
    const double end_s = offer->from_s + offer->span_s;
    const double deadline_s = end_s - move->spec->timeout_s;
    if (move->plan->doomed > 0 || queue->doomed.count > 0) {
        line_push(&queue->doomed,
                  &(Cohort){.count = move->plan->doomed, .from_s = offer->from_s, .to_s = end_s});
        ledger_fail(move->ledger, FAILURE_TIMED_OUT, offer->pods * line_expire(&queue->doomed, deadline_s));
    }
    if (queue->waiting.count > 0 && queue->waiting.cohorts[queue->waiting.first].from_s < deadline_s &&
        queue->waiting.count > queue_slowed(queue, move->spec)) {
        const double expired = line_expire(&queue->waiting, deadline_s);
        ledger_fail(move->ledger, FAILURE_TIMED_OUT, offer->pods * expired);
        queue->abandoned += move->spec->serves_abandoned ? expired : 0;
    }
}

/* Returns how many finish their I/O. */
static inline double move_io(const Move *move)
{
    Queue *queue = move->queue;
    const double mean_s = move->spec->after_s;
    const double span_s = move->offer->span_s;
    const double total = queue->in_io + move->plan->done;
    if (mean_s == 0 || span_s == 0) {
        queue->in_io = span_s == 0 ? total : 0;
    } else if (move->offer->count > 0 || move->plan->busy > 0) {
        queue->in_io = total * mean_s / (mean_s + span_s);
    } else {
        const double since_s = move->plan->done > 0 ? 0 : MAX(0, queue->unfed_s - move->spec->serve_s);
        const double left = total * still_under_way(mean_s, move->spec->after_cv2, since_s, span_s);
        queue->in_io = left * move->offer->pods > NEGLIGIBLE ? left : 0;
    }
    return total - queue->in_io;
}

static inline void serve(const Move *move, double completed)
{
    Line *started = &move->queue->started;
    const double staying = move->queue->busy + move->queue->in_io;
    double count = staying > 0 ? started->count * completed / (completed + staying) : INFINITY;
    while (count > 0 && started->count > 0) {
        const Cohort cohort = line_pop(started, count);
        ledger_serve(move->ledger, move->offer->pods * cohort.count, &cohort.wait, move->spec->burn_s);
        count -= cohort.count;
    }
}

/* While requests come, those in flight at the end of an implicit step stand for all of it, and obey Little's
 * law. A drain does not: a lone request may begin and end between two steps. */
static double drained_s(const Move *move, double waiting_before, double busy_before, double completed)
{
    const Queue *after = move->queue;
    const double span_s = move->offer->span_s;
    const double unfed_s = move->plan->unfed_s;
    const double fed_s = span_s - unfed_s;
    const double in_line_s = MAX(0, waiting_before - after->waiting.count) * fed_s / 2;
    const double on_servers_s =
        MAX(0, busy_before - after->busy) * (fed_s + MIN(move->spec->serve_s, unfed_s / 2));
    const double in_io_s = after->busy > 0 ? 0 : completed * MIN(move->spec->after_s, span_s / 2);
    return in_line_s + on_servers_s + in_io_s;
}

Outcome queue_step(Queue *queue, Station *station, const Offer *offer, Ledger *ledger)
{
    const StationSpec *spec = &station->spec;
    const Plan plan = plan_step(queue, station, offer);
    const Move move = {queue, spec, offer, &plan, ledger};
    const double waiting_before = queue->waiting.count;
    const double busy_before = queue->busy;
    const double starting = move_line(&move);
    queue->busy = plan.busy;
    queue->variance = plan.variance;
    if (offer->span_s > 0) {
        queue->offered_rps = offer->count / offer->span_s;
    }
    queue->wait_share =
        plan.line >= plan.steady.wait ? 1 : MAX(plan.steady.wait_share, plan.line / plan.steady.wait);
    time_out(&move);
    const double completed = move_io(&move);
    queue->unfed_s = plan.unfed_s + (starting > 0 ? 0 : queue->unfed_s);
    serve(&move, completed);

    /* A worker burns its CPU before its I/O, so that part is due when it starts. */
    queue->owed_cpu_s += (plan.done + (starting - plan.done) * spec->io_share) * spec->cpu_s;
    const double cpu_s = MIN(queue->owed_cpu_s, spec->usable_cores * offer->span_s);
    queue->owed_cpu_s -= cpu_s;
    return (Outcome){plan.refused,
                     {.cpu_s = cpu_s, .completed = completed},
                     offer->count > 0 ? 0 : drained_s(&move, waiting_before, busy_before, completed)};
}

void queue_settle(Queue *queue, const StationSpec *spec, double rps)
{
    queue_free(queue);
    if (rps <= 0 || spec->capacity_rps == 0) {
        return;
    }
    const double load = rps / spec->capacity_rps;
    const SteadyState steady =
        load < 0.999 ? station_steady_state(spec, load) : (SteadyState){.utilization = MIN(load, 1)};
    const Plan plan = {.steady = steady, .variance = steady.wait_variance};
    const double served_rps = plan.steady.utilization * spec->capacity_rps;
    const double wait_s = plan.steady.waiting / served_rps;
    queue->busy = plan.steady.utilization * spec->servers;
    queue->in_io = served_rps * spec->after_s;
    queue->variance = plan.steady.wait_variance;
    queue->wait_share = plan.steady.wait_share;
    queue->offered_rps = rps;
    line_push(&queue->waiting, &(Cohort){.count = plan.steady.waiting, .from_s = -wait_s});
    line_push(&queue->started,
              &(Cohort){.count = queue->busy + queue->in_io, .wait = spread_wait(spec, &plan, wait_s)});
}
