/* While requests arrive, a queue passes through its station's steady states (the pointwise stationary fluid
 * flow approximation). A burst, and a line that nothing feeds, are plain arithmetic. */
#include "models/traffic/flow/plan.h"

/* Remaining times are taken as generalised Pareto, which is exact for fixed and exponential work. */
double still_under_way(double mean_s, double cv2, double from_s, double span_s)
{
    const double tail = MIN(0, (cv2 - 1) / (cv2 + 1));
    if (tail == 0) {
        return exp(-span_s / mean_s);
    }
    const double scale_s = mean_s + tail * from_s;
    return scale_s + tail * span_s > 0 ? pow(1 + tail * span_s / scale_s, -1 / tail) : 0;
}

/* Of those that find the line at its longest, the ones with a place stay until they time out. */
static void split_losses(Plan *plan, const Queue *queue, const StationSpec *spec, const Offer *offer,
                         double lost)
{
    if (lost > 0 && spec->longest_line < spec->places) {
        const double turnover = offer->span_s > 0 ? offer->span_s / spec->timeout_s : 0;
        const double places = spec->places - plan->line;
        const double room = MAX(places * turnover, places - queue->doomed.count * (1 - MIN(turnover, 1)));
        plan->doomed = CLAMP(room, 0, lost);
    }
    plan->refused = lost - plan->doomed;
}

static Plan plan_burst(const Queue *queue, const StationSpec *spec, const Offer *offer)
{
    const double held = queue->busy + queue_line(queue);
    const double admitted = CLAMP(spec->servers + spec->longest_line - held, 0, offer->count);
    Plan plan = {.busy = MAX(queue->busy, MIN(held + admitted, spec->servers)), .variance = queue->variance};
    plan.line = MAX(0, held + admitted - plan.busy);
    split_losses(&plan, queue, spec, offer, offer->count - admitted);
    return plan;
}

static Plan plan_drain(const Queue *queue, const StationSpec *spec, const Offer *offer)
{
    Plan plan = plan_burst(queue, spec, offer);
    if (spec->capacity_rps == 0) {
        return plan;
    }
    plan.done = MIN(plan.line, spec->capacity_rps * offer->span_s);
    plan.line -= plan.done;
    plan.variance = plan.line > 0 ? plan.variance + spec->service_cv2 * plan.done : 0;
    if (plan.line == 0) {
        plan.unfed_s = MAX(0, offer->span_s - plan.done / spec->capacity_rps);
        const double since_s = queue_line(queue) > 0 ? 0 : queue->unfed_s;
        double busy = plan.busy * still_under_way(spec->serve_s, spec->service_cv2, since_s, plan.unfed_s);
        busy = busy * offer->pods > NEGLIGIBLE ? busy : 0;
        plan.done += plan.busy - busy;
        plan.busy = busy;
    }
    return plan;
}

/* A long line takes more than a step to settle. The factors are those of a Brownian motion that is reflected
 * at an empty line: at full load it grows, and spreads, more slowly than a passage through steady states. */
static void lag_behind_steady_state(Plan *plan, const Queue *queue, const StationSpec *spec,
                                    const Offer *offer)
{
    const double idle = spec->capacity_rps * offer->span_s - plan->done;
    const double early = (1 - M_2_PI) * CLAMP(plan->line - queue_line(queue), 0, idle);
    plan->done += early;
    plan->line -= early;

    const double square = plan->line * plan->line;
    const double pace = queue->variance < 0.8 * square ? 1 - 1.125 * queue->variance / square : 0.1;
    const double growth = spec->arrival_cv2 * offer->count + spec->service_cv2 * plan->done;
    const double reached = queue->variance + pace * growth / spec->balanced_pods;
    plan->variance = MIN(plan->variance, MAX(reached, spec->service_cv2 * plan->steady.wait));
}

static inline Plan plan_flow(const Queue *queue, Station *station, const Offer *offer)
{
    const StationSpec *spec = &station->spec;
    const double line = queue_line(queue);
    Plan plan = {.steady = station_step(station, queue->busy + line, offer->count, offer->span_s)};
    plan.done = plan.steady.utilization * spec->capacity_rps * offer->span_s;
    plan.line = plan.steady.waiting;

    plan.variance = plan.steady.wait_variance;
    if (plan.line * plan.line > plan.done || queue->variance > plan.done) {
        lag_behind_steady_state(&plan, queue, spec, offer);
    }

    double lost = MIN(offer->count, plan.steady.lost_share * offer->count);
    const double gap = spec->longest_line - plan.line - lost - 1;
    if (gap > 0 && gap * gap > OUT_OF_REACH * OUT_OF_REACH * plan.variance) {
        plan.line += lost;
        lost = 0;
    }
    /* Nobody goes from a server back into the line. */
    const double admitted = offer->count - lost;
    plan.line = MIN(plan.line, line + admitted);
    plan.busy = queue->busy + line + admitted - plan.line - plan.done;
    if (plan.busy < 0) {
        plan.done += plan.busy;
        plan.busy = 0;
    }
    split_losses(&plan, queue, spec, offer, lost);
    return plan;
}

Plan plan_step(const Queue *queue, Station *station, const Offer *offer)
{
    if (offer->span_s == 0 || station->spec.capacity_rps == 0) {
        return plan_burst(queue, &station->spec, offer);
    }
    return offer->count > 0 ? plan_flow(queue, station, offer) : plan_drain(queue, &station->spec, offer);
}
