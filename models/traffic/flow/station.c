/* Steady states. The base is the M/M/c/K queue. Other variability stretches its line by (ca² + cs²) / 2, as
 * in the Allen-Cunneen formula, and smoother arrivals make waiting as rare as a lower load would. */
#include "models/traffic/flow/station.h"

#include <string.h>

/* The grid of loads: 0; odds of load to idleness from 2^-9 to 2^14; excess over 1 from 2^-14 to 2^10; and an
 * endless load. Between neighbours, straight lines are within 0.2% of the curves. */
enum {
    STEPS_PER_OCTAVE = 8,
    EVEN_ODDS = 1 + 9 * STEPS_PER_OCTAVE,
    LAST_UNDERLOAD = EVEN_ODDS + 14 * STEPS_PER_OCTAVE,
    DOUBLE_LOAD = LAST_UNDERLOAD + 1 + 14 * STEPS_PER_OCTAVE,
    ENDLESS_LOAD = DOUBLE_LOAD + 10 * STEPS_PER_OCTAVE + 1,
};

#define CERTAIN 1e30

/* In M/M/c: the weight of the states with a free server, where that of "just full" is 1. */
static double free_weight(double servers, double load)
{
    double sum = 0;
    double term = 1;
    for (int64_t busy = (int64_t)(servers + 1e-9); busy > 0 && sum < CERTAIN && term > 1e-12 * sum; busy--) {
        term *= (double)busy / (servers * load);
        sum += term;
    }
    return sum;
}

static double erlang_c(double servers, double load)
{
    return 1 / (1 + free_weight(servers, load) * (1 - load));
}

/* How a station's line differs from that of M/M/c at the same load. */
typedef struct {
    double free_weight;
    double stretch;
    double tail; /* scales the variance of the line's length */
} LineShape;

/* The less busy of two random pods. Among many, the share with n + 1 requests is the load times the square of
 * the share with n (Mitzenmacher; Vvedenskaya et al.); a few pods also fill up together, like one station. */
static void shape_by_least_request(LineShape *shape, const StationSpec *spec, double load)
{
    const double pods = spec->balanced_pods;
    if (load > 1) {
        shape->stretch /= pods;
        return;
    }
    const double wait_share = 1 / (1 + shape->free_weight * (1 - load));
    double apart = 0;
    double term = wait_share;
    while (term > 1e-6 * wait_share) {
        apart += term * (1 - 1 / pods) * (1 - 1 / pods);
        term *= load * load * term;
    }
    const double together = erlang_c(pods * spec->servers, load) / (pods * (1 - load));
    const double wait = MAX(1, (apart + together) / wait_share);
    shape->stretch *= wait * (1 - load);
    shape->tail = MIN(1, (1 - 1 / wait) / load) * (0.3 * apart + together) / (apart + together);
}

static LineShape line_shape(const StationSpec *spec, double load)
{
    const double variability = spec->arrival_cv2 + spec->service_cv2;
    /* The power is fitted to runs of single requests. */
    const double evenness = pow((1 + spec->service_cv2) / variability, 0.8 + 0.2 * MIN(spec->service_cv2, 1));
    const double smoothness = evenness * (2 - 1 / spec->balanced_pods);
    const double felt_load = smoothness == 1 ? load : exp(CLAMP(smoothness * log(load), -60, 60));
    LineShape shape = {.free_weight = free_weight(spec->servers, felt_load) * (1 - felt_load) / (1 - load),
                       .stretch = variability / 2,
                       .tail = 1};
    if (spec->balanced_pods > 1) {
        shape_by_least_request(&shape, spec, load);
    }
    return shape;
}

static bool is_deterministic(const StationSpec *spec)
{
    return spec->arrival_cv2 + spec->service_cv2 < 1e-9;
}

static SteadyState full_state(const StationSpec *spec, double lost_share)
{
    return (SteadyState){.utilization = 1,
                         .lost_share = lost_share,
                         .waiting = spec->longest_line,
                         .wait_share = spec->longest_line > 0,
                         .wait = spec->longest_line,
                         .wait_variance = spec->longest_line * spec->service_cv2};
}

/* Where workers run out first, a request that finds one free may still wait for a core. */
static void add_wait_for_cores(SteadyState *state, const StationSpec *spec)
{
    const double cores = MAX(spec->usable_cores, 1);
    const double load = state->utilization * spec->capacity_rps * spec->burn_s / cores;
    if (spec->workers <= cores || load >= 1) {
        return;
    }
    const double share = (1 - state->wait_share) * erlang_c(cores, load) * (1 - cores / spec->workers);
    const double wait = (spec->arrival_cv2 + spec->service_cv2) / 2 * spec->capacity_rps * spec->burn_s /
                        cores * MIN(1 / (1 - load), spec->workers / 2);
    const double part = share > 0 ? share / (share + state->wait_share) : 0;
    const double gap = wait - state->wait;
    state->wait_variance += (wait * wait - state->wait_variance) * part + gap * gap * part * (1 - part);
    state->wait += gap * part;
    state->wait_share += share;
    state->waiting += state->utilization * share * wait;
}

/* Takacs' formula for M/G/1 adds this for each turn of waiting, because of a lognormal's third moment. A
 * gamma distribution with half of it fits best; with more servers, others get past a long request. */
static double long_request_variance(const StationSpec *spec)
{
    const double second_moment = 1 + spec->service_cv2;
    const double extra = second_moment * (2 * second_moment / 3 - 0.5) - spec->service_cv2;
    return spec->service_cv2 > 1 ? extra / (2 * spec->servers * spec->servers) : 0;
}

SteadyState station_steady_state(const StationSpec *spec, double load)
{
    if (is_deterministic(spec)) {
        return load < 1 ? (SteadyState){.utilization = load} : full_state(spec, 1 - 1 / load);
    }
    const LineShape shape = line_shape(spec, load);
    const double part_server = MAX(0, spec->servers - floor(spec->servers + 1e-9));
    const double longest = spec->longest_line / shape.stretch + part_server;

    /* With every server busy the line's length is geometric, counted from its likelier end. */
    const double ratio = MIN(load, 1 / load);
    const double far_end = pow(ratio, longest);
    const double cut = far_end * ratio;
    const double weight = (1 - cut) / (1 - ratio);
    const double from_end = ratio / (1 - ratio) - (longest + 1) * cut / (1 - cut);
    const double variance =
        ratio / ((1 - ratio) * (1 - ratio)) - (longest + 1) * (longest + 1) * cut / ((1 - cut) * (1 - cut));

    const double length = load < 1 ? from_end : longest - from_end;
    const double empty = load < 1 ? 1 : far_end;
    const double full = load < 1 ? far_end : 1;
    const double total = shape.free_weight * empty + weight;
    const double admitted = MAX(total - full, 1e-300);
    SteadyState state = {
        .utilization = MIN(1, load * admitted / total),
        .lost_share = full / total,
        .waiting = MAX(0, shape.stretch * (length * weight - part_server * (weight - empty)) / total),
        .wait_share = CLAMP((weight - full) / admitted, 0, 1),
    };
    if (state.wait_share > 0) {
        state.wait = state.waiting / state.utilization / state.wait_share;
        state.wait_variance = shape.tail * shape.stretch * shape.stretch * MAX(variance, 0) +
                              state.wait * (spec->service_cv2 + (load < 1 ? long_request_variance(spec) : 0));
    }
    if (spec->io_share > 0) {
        add_wait_for_cores(&state, spec);
    }
    return state;
}

static SteadyState work_out_state(const StationSpec *spec, int position)
{
    if (position == 0) {
        return (SteadyState){0};
    }
    if (position == ENDLESS_LOAD) {
        return full_state(spec, 1);
    }
    if (is_deterministic(spec) && position == LAST_UNDERLOAD) {
        return (SteadyState){.utilization = 1, .wait_share = 1};
    }
    if (is_deterministic(spec) && position == LAST_UNDERLOAD + 1) {
        return full_state(spec, 0);
    }
    if (position > LAST_UNDERLOAD) {
        return station_steady_state(spec, 1 + exp2((double)(position - DOUBLE_LOAD) / STEPS_PER_OCTAVE));
    }
    return station_steady_state(spec, 1 / (1 + exp2((double)(EVEN_ODDS - position) / STEPS_PER_OCTAVE)));
}

static inline const SteadyState *state_at(Station *station, int position)
{
    const unsigned slot = (unsigned)position % STATION_CACHED_STATES;
    if (station->cached_at[slot] != position) {
        station->cached_at[slot] = position;
        station->cached[slot] = work_out_state(&station->spec, position);
    }
    return &station->cached[slot];
}

void station_configure(Station *station, const StationSpec *spec)
{
    station->spec = *spec;
    memset(station->cached_at, -1, sizeof station->cached_at);
}

typedef struct {
    double at_full_use; /* what the servers would hold and finish */
    double arrivals, total;
} Step;

/* What the state at a position accounts for, beyond what there is. It grows with the position. */
static inline double surplus(Station *station, const Step *step, int position)
{
    const SteadyState *state = state_at(station, position);
    return state->utilization * step->at_full_use + state->waiting + state->lost_share * step->arrivals -
           step->total;
}

/* The position after which the surplus turns positive. It is seldom far from the last one. */
static int search(Station *station, const Step *step)
{
    int low = station->position;
    int high = low + 1;
    for (int stride = 1; low > 0 && surplus(station, step, low) > 0; stride *= 2) {
        high = low;
        low = MAX(0, low - stride);
    }
    for (int stride = 1; high < ENDLESS_LOAD && surplus(station, step, high) <= 0; stride *= 2) {
        low = high;
        high = MIN(ENDLESS_LOAD, high + stride);
    }
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(surplus(station, step, middle) > 0 ? &high : &low) = middle;
    }
    return low;
}

SteadyState station_step(Station *station, double held, double arrivals, double span_s)
{
    const Step step = {station->spec.servers + station->spec.capacity_rps * span_s, arrivals,
                       held + arrivals};
    double below = surplus(station, &step, station->position);
    double above = surplus(station, &step, station->position + 1);
    if (below > 0 || above <= 0) {
        station->position = search(station, &step);
        below = surplus(station, &step, station->position);
        above = surplus(station, &step, station->position + 1);
    }
    const SteadyState *low = state_at(station, station->position);
    const SteadyState *high = state_at(station, station->position + 1);
    if (above <= 0) { /* It held more than it would now let in. */
        SteadyState state = *high;
        state.wait = state.waiting -= above;
        return state;
    }
    const double part = below / (below - above);
    return (SteadyState){
        .utilization = low->utilization + (high->utilization - low->utilization) * part,
        .lost_share = low->lost_share + (high->lost_share - low->lost_share) * part,
        .waiting = low->waiting + (high->waiting - low->waiting) * part,
        .wait_share = low->wait_share + (high->wait_share - low->wait_share) * part,
        .wait = low->wait + (high->wait - low->wait) * part,
        .wait_variance = low->wait_variance + (high->wait_variance - low->wait_variance) * part,
    };
}
