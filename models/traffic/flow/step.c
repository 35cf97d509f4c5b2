/* Time passing: the load is delivered to the pods, the backlog or the proxy. */
#include "models/traffic/flow/balance.h"
#include "models/traffic/flow/flow.h"

void flow_configure_pullers(Flow *flow)
{
    StationSpec spec = station_spec_of_backlog(&flow->service);
    for (guint i = 0; i < flow->groups.all->len; i++) {
        const Group *group = groups_at(&flow->groups, i);
        if (flow_pulls(flow, &group->state)) {
            station_spec_add_pods(&spec, &group->station.spec, group->pods);
        }
    }
    station_configure(&flow->pullers, &spec);
}

/* What a pod sees of the arrivals depends on how many pods there are. */
static void refresh_stations(Flow *flow)
{
    for (guint i = 0; i < flow->groups.all->len; i++) {
        Group *group = groups_at(&flow->groups, i);
        const StationSpec spec = station_spec(&flow->service, &group->state, flow->routed_pods);
        station_configure(&group->station, &spec);
    }
    flow_configure_pullers(flow);
    balance_reconnect(&flow->groups, &flow->service, flow->routed_pods, 0);
    flow->stations_are_stale = false;
}

double flow_inflight(const Flow *flow)
{
    double count = queue_inflight(&flow->backlog) + flow->held.count + flow->ledger.due;
    for (guint i = 0; i < flow->groups.all->len; i++) {
        const Group *group = groups_at(&flow->groups, i);
        count += group->pods * queue_inflight(&group->queue);
    }
    return count;
}

static double waiting_in(const Queue *queue, const StationSpec *spec)
{
    return MAX(0, queue->waiting.count - queue_slowed(queue, spec)) + queue->doomed.count;
}

double flow_waiting(const Flow *flow)
{
    double count = waiting_in(&flow->backlog, &flow->pullers.spec) + flow->held.count + flow->ledger.due;
    for (guint i = 0; i < flow->groups.all->len; i++) {
        const Group *group = groups_at(&flow->groups, i);
        count += group->pods * waiting_in(&group->queue, &group->station.spec);
    }
    return count;
}

void flow_settle(Flow *flow)
{
    refresh_stations(flow);
    balance_reconnect(&flow->groups, &flow->service, flow->routed_pods, INFINITY);
    flow->latest_rps = load_reader_rps(&flow->load, &flow->service, flow->stepped_ms);
    const bool http = flow->service.kind == SERVICE_HTTP;
    for (guint i = 0; i < flow->groups.all->len; i++) {
        Group *group = groups_at(&flow->groups, i);
        const double share = http && group->state.listening ? group->connected : 0;
        queue_settle(&group->queue, &group->station.spec, flow->latest_rps * share);
    }
    queue_settle(&flow->backlog, &flow->pullers.spec, http ? 0 : flow->latest_rps);
    flow->ledger.inherited = flow_inflight(flow);
}

static inline Outcome step_queue(Flow *flow, Queue *queue, Station *station, const Offer *offer)
{
    const Outcome outcome = queue_step(queue, station, offer, &flow->ledger);
    const StationSpec *spec = &station->spec;
    TrafficTotals *totals = &flow->ledger.totals;
    const double pod_s = offer->pods * offer->span_s;
    totals->cpu_s += offer->pods * outcome.used.cpu_s;
    totals->inflight_s += pod_s * queue_inflight(queue) + offer->pods * outcome.drained_s;
    totals->busy_worker_s += pod_s * queue_busy_workers(queue, spec);
    totals->throttled_s += pod_s * queue_slowed(queue, spec);
    if (spec->burn_s > spec->cpu_s && spec->cpu_s > 0) {
        totals->throttled_s += offer->pods * outcome.used.cpu_s * (spec->burn_s / spec->cpu_s - 1);
    }
    return outcome;
}

static inline Offer offer_for(const Group *group, const Offer *whole)
{
    return (Offer){whole->count * group->share, whole->from_s, whole->span_s, whole->held_s, group->pods};
}

/* Tries that fail at once. */
typedef struct {
    double no_pod, not_listening, terminating, no_place;
} Refusals;

static inline Refusals deliver_to_pods(Flow *flow, const Offer *whole)
{
    Refusals refusals = {0};
    balance_share_out(&flow->groups, &flow->service, flow->routed_pods, whole->count, whole->span_s);
    for (guint i = 0; i < flow->groups.all->len; i++) {
        Group *group = groups_at(&flow->groups, i);
        Offer offer = offer_for(group, whole);
        if (!group->state.listening) {
            *(group->state.terminating ? &refusals.terminating : &refusals.not_listening) +=
                offer.count * offer.pods;
            offer.count = 0;
        }
        if (offer.count > 0 || !queue_is_idle(&group->queue)) {
            const Outcome outcome = step_queue(flow, &group->queue, &group->station, &offer);
            refusals.no_place += outcome.refused * offer.pods;
            group->used.cpu_s += outcome.used.cpu_s;
            group->used.completed += outcome.used.completed;
        } else if (offer.span_s > 0) {
            group->queue.offered_rps = 0;
        }
    }
    return refusals;
}

/* Pods pull in proportion to their capacity. Those that no longer pull finish what they hold. */
static void deliver_to_backlog(Flow *flow, const Offer *whole)
{
    const StationSpec *all = &flow->pullers.spec;
    const TrafficUsage used = step_queue(flow, &flow->backlog, &flow->pullers, whole).used;
    for (guint i = 0; i < flow->groups.all->len; i++) {
        Group *group = groups_at(&flow->groups, i);
        if (flow_pulls(flow, &group->state)) {
            const StationSpec *own = &group->station.spec;
            const double part = own->capacity_rps / all->capacity_rps;
            group->used.cpu_s += used.cpu_s * part * (all->cpu_s > 0 ? own->cpu_s / all->cpu_s : 1);
            group->used.completed += used.completed * part;
        }
    }
    deliver_to_pods(flow, &(Offer){.from_s = whole->from_s, .span_s = whole->span_s});
}

static inline Refusals deliver(Flow *flow, const Offer *whole)
{
    if (flow->service.kind == SERVICE_QUEUE) {
        deliver_to_backlog(flow, whole);
        return (Refusals){0};
    }
    Refusals refusals = deliver_to_pods(flow, whole);
    if (flow->routed_pods == 0 && flow->service.hold_s > 0) {
        line_push(
            &flow->held,
            &(Cohort){.count = whole->count, .from_s = whole->from_s, .to_s = whole->from_s + whole->span_s});
    } else if (flow->routed_pods == 0) {
        refusals.no_pod = whole->count;
    }
    return refusals;
}

/* The share of an offer that `deliver` would refuse. */
static double refused_share(Flow *flow, const Offer *whole)
{
    if (flow->service.kind == SERVICE_QUEUE || whole->count <= 0) {
        return 0;
    }
    if (flow->routed_pods == 0) {
        return flow->service.hold_s > 0 ? 0 : 1;
    }
    double refused = 0;
    balance_share_out(&flow->groups, &flow->service, flow->routed_pods, whole->count, whole->span_s);
    for (guint i = 0; i < flow->groups.all->len; i++) {
        Group *group = groups_at(&flow->groups, i);
        const Offer offer = offer_for(group, whole);
        refused +=
            offer.pods *
            (group->state.listening ? queue_refusals(&group->queue, &group->station, &offer) : offer.count);
    }
    return MIN(1, refused / whole->count);
}

/* Refused tries are repeated at once, which adds to the refusals. Raises the offer to where the two agree,
 * and returns the share of the refusals that are final. */
static double add_retries(Flow *flow, Offer *offer)
{
    const double fresh = offer->count;
    const double due_share = offer->span_s;
    double assumed = 0;
    for (int round = 0;; round++) {
        offer->count = ledger_count_tries(&flow->ledger, fresh, due_share, assumed);
        const double in_fact = refused_share(flow, offer);
        if (in_fact < assumed) { /* Least-request shares are not smooth enough to get closer. */
            assumed = MAX(0, in_fact - (assumed - in_fact) * round);
        } else if (in_fact - assumed <= 1e-9 || round >= 100) {
            return ledger_try(&flow->ledger, fresh, due_share, assumed, in_fact);
        } else {
            assumed = in_fact;
        }
    }
}

static inline void arrive(Flow *flow, double count, double from_s, double span_s)
{
    Ledger *ledger = &flow->ledger;
    Offer offer = {.count = count, .from_s = from_s, .span_s = span_s, .pods = 1};
    ledger->totals.requests += count;
    const double final = ledger->retries > 0 || ledger->due > 0 ? add_retries(flow, &offer) : 1;
    const Refusals refusals = deliver(flow, &offer);
    if (refusals.no_pod + refusals.not_listening + refusals.terminating + refusals.no_place > 0) {
        ledger_give_up(ledger, FAILURE_NO_READY_POD, final * refusals.no_pod);
        ledger_give_up(ledger, FAILURE_NOT_LISTENING, final * refusals.not_listening);
        ledger_give_up(ledger, FAILURE_TERMINATING, final * refusals.terminating);
        ledger_give_up(ledger, FAILURE_NO_WAITING_PLACE, final * refusals.no_place);
    }
}

static void release_held(Flow *flow, double now_s)
{
    while (flow->held.count > 0) {
        const Cohort cohort = line_pop(&flow->held, INFINITY);
        const double held_s = now_s - (cohort.from_s + cohort.to_s) / 2;
        const Refusals refusals =
            deliver_to_pods(flow, &(Offer){.count = cohort.count, .from_s = now_s, .held_s = MAX(0, held_s)});
        ledger_fail(&flow->ledger, FAILURE_NOT_LISTENING, refusals.not_listening);
        ledger_fail(&flow->ledger, FAILURE_TERMINATING, refusals.terminating);
        ledger_fail(&flow->ledger, FAILURE_NO_WAITING_PLACE, refusals.no_place);
    }
}

/* Takes the bursts of this moment, and returns when the next one comes. */
static TimeMs take_impulses(Flow *flow, double now_s)
{
    while (load_reader_next_impulse_ms(&flow->load) <= flow->stepped_ms) {
        arrive(flow, load_reader_take_impulse(&flow->load, &flow->service), now_s, 0);
    }
    return load_reader_next_impulse_ms(&flow->load);
}

/* No further than `limit_ms`, the next burst or the next whole second. */
static void step(Flow *flow, TimeMs limit_ms)
{
    const double now_s = time_to_s(flow->stepped_ms);
    flow->latest_rps = load_reader_rps(&flow->load, &flow->service, flow->stepped_ms);
    if (flow->held.count > 0 && flow->routed_pods > 0) {
        release_held(flow, now_s);
    }
    const TimeMs impulse_ms = take_impulses(flow, now_s);
    const TimeMs second_ms = (flow->groups.latest_s + 1) * SECOND_MS;
    const TimeMs end_ms = MIN(MIN(limit_ms, second_ms), impulse_ms);
    const double span_s = time_to_s(end_ms - flow->stepped_ms);
    if (flow->service.connection_lifetime_s > 0) {
        balance_reconnect(&flow->groups, &flow->service, flow->routed_pods, span_s);
    }
    arrive(flow, flow->latest_rps * span_s, now_s, span_s);
    if (flow->held.count > 0) {
        const double expired = line_expire(&flow->held, now_s + span_s - flow->service.hold_s);
        ledger_fail(&flow->ledger, FAILURE_HELD_TOO_LONG, expired);
    }
    flow->ledger.totals.inflight_s += span_s * (flow->held.count + flow->ledger.due);
    flow->stepped_ms = end_ms;
    if (end_ms == second_ms) {
        groups_end_second(&flow->groups);
    }
}

void flow_step_to(Flow *flow, TimeMs to_ms)
{
    if (flow->stations_are_stale && flow->stepped_ms < to_ms) {
        refresh_stations(flow);
    }
    while (flow->stepped_ms < to_ms) {
        step(flow, to_ms);
    }
}
