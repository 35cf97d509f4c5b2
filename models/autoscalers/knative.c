#include "models/autoscalers/knative.h"

#include <glib.h>
#include <math.h>

#define LONG_AGO (-1000 * DAY_MS)
#define LEAST_TARGET 0.01
/* Upstream keeps six decimals of a linear mean. */
#define PRECISION 1e6
#define LEAST_SMOOTHING 0.2
#define WEIGHT_LEFT_OUT 0.0001
#define ACTIVATION_BUFFER_MS (30 * SECOND_MS)

typedef struct {
    TimeMs at_ms;
    int32_t pods;
} Recommendation;

struct Knative {
    double buckets[KNATIVE_LONGEST_WINDOW_S]; /* by second */
    int64_t last_s, stable_first_s, panic_first_s;
    TimeMs panic_ms; /* when it last saw cause; TIME_NEVER outside a panic */
    int32_t panic_pods;
    GArray *recent; /* of Recommendation, within the scale-down delay: oldest and highest first */
    bool initialized;
    TimeMs tick_ms;
    bool was_busy;
    int32_t desired; /* by the decider; -1 until it has had data */
    KnativeMeans means;
    KnativeDecision last;
    KnativePhase phase;
    TimeMs phase_ms;
    TimeMs proxied_ms; /* since when the activator is in the path; else TIME_NEVER */
};

Knative *knative_new(bool fresh, int32_t replicas)
{
    Knative *knative = g_new0(Knative, 1);
    knative->last_s = LONG_AGO / SECOND_MS;
    knative->panic_ms = knative->proxied_ms = TIME_NEVER;
    knative->recent = g_array_new(FALSE, FALSE, sizeof(Recommendation));
    knative->tick_ms = KNATIVE_TICK_MS;
    knative->desired = fresh ? -1 : replicas;
    knative->means.stable = NAN;
    knative->last.proposed = -1;
    knative->initialized = !fresh;
    knative->phase = replicas == 0 ? KNATIVE_INACTIVE : fresh ? KNATIVE_ACTIVATING : KNATIVE_ACTIVE;
    knative->phase_ms = fresh ? 0 : LONG_AGO;
    return knative;
}

void knative_free(Knative *knative)
{
    g_array_unref(knative->recent);
    g_free(knative);
}

double knative_target(const KnativeSpec *spec)
{
    return fmax(LEAST_TARGET, spec->capacity * spec->utilization);
}

static int64_t stable_window_s(const KnativeSpec *spec)
{
    return spec->window_ms / SECOND_MS;
}

static int64_t panic_window_s(const KnativeSpec *spec)
{
    /* Through whole microseconds, so that 35% of 90 s is 31.5 s and rounds up. */
    const double window_us = round((double)spec->window_ms * 1e3 * spec->panic_window_share);
    return (int64_t)fmax(1, round(window_us / 1e6));
}

static int64_t slot(int64_t second)
{
    return (second % KNATIVE_LONGEST_WINDOW_S + KNATIVE_LONGEST_WINDOW_S) % KNATIVE_LONGEST_WINDOW_S;
}

void knative_record(Knative *knative, const KnativeSpec *spec, int64_t second, double total)
{
    g_assert(second > knative->last_s);
    const int64_t silence_s = second - knative->last_s;
    for (int64_t age = 1; age < MIN(silence_s, KNATIVE_LONGEST_WINDOW_S); age++) {
        knative->buckets[slot(second - age)] = 0;
    }
    if (silence_s >= stable_window_s(spec)) {
        knative->stable_first_s = second;
    }
    if (silence_s >= panic_window_s(spec)) {
        knative->panic_first_s = second;
    }
    knative->buckets[slot(second)] = total;
    knative->last_s = second;
}

static double window_mean(const Knative *knative, bool weighted, int64_t second, int64_t window_s,
                          int64_t first_s)
{
    const int64_t oldest_s = MAX(first_s, second - window_s + 1);
    if (oldest_s > knative->last_s) {
        return 0;
    }
    double weight = 1 / (double)(knative->last_s - oldest_s + 1);
    double decay = 1;
    if (weighted) {
        decay = 1 - fmax(LEAST_SMOOTHING, 1 - pow(WEIGHT_LEFT_OUT, 1 / (double)window_s));
        weight = (1 - decay) * pow(decay, (double)(second - knative->last_s));
    }
    double mean = 0;
    for (int64_t at_s = knative->last_s; at_s >= oldest_s; at_s--) {
        mean += weight * knative->buckets[slot(at_s)];
        weight *= decay;
    }
    return weighted ? mean : round(mean * PRECISION) / PRECISION;
}

/* With the activator always in the path, only it reports. */
static bool scrapes(const KnativeSpec *spec)
{
    return spec->burst_capacity >= 0;
}

KnativeMeans knative_means(const Knative *knative, const KnativeSpec *spec, int64_t second)
{
    if (scrapes(spec) && second - knative->last_s > stable_window_s(spec)) {
        return (KnativeMeans){NAN, 0};
    }
    return (KnativeMeans){
        window_mean(knative, spec->weighted, second, stable_window_s(spec), knative->stable_first_s),
        window_mean(knative, spec->weighted, second, panic_window_s(spec), knative->panic_first_s)};
}

static KnativeWindow size_for(const KnativeSpec *spec, const KnativeDecision *decision, double mean,
                              int64_t seconds)
{
    KnativeWindow window = {.seconds = seconds, .mean = mean, .ratio = mean / decision->target};
    window.wanted = ceil(window.ratio);
    window.limited = fmin(fmax(window.wanted, decision->fewest), decision->most);
    window.pods = (int32_t)fmin(fmax(window.limited, window.wanted > 0 ? spec->activation : 0), INT32_MAX);
    return window;
}

static void propose(Knative *knative, const KnativeSpec *spec, TimeMs now_ms, KnativeMeans means,
                    KnativeDecision *decision)
{
    decision->target = knative_target(spec);
    decision->fewest = floor(decision->ready / spec->down_rate);
    decision->most = ceil(decision->ready * spec->up_rate);
    decision->stable = size_for(spec, decision, means.stable, stable_window_s(spec));
    decision->panic = size_for(spec, decision, means.panic, panic_window_s(spec));
    decision->panic_ratio = decision->panic.wanted / decision->ready;
    decision->over_threshold = decision->panic_ratio >= spec->panic_threshold;
    if (decision->over_threshold) {
        knative->panic_ms = now_ms;
    } else if (knative->panic_ms != TIME_NEVER && now_ms > knative->panic_ms + spec->window_ms) {
        knative->panic_ms = TIME_NEVER;
        knative->panic_pods = 0;
    }
    decision->proposed = decision->stable.pods;
    if (knative->panic_ms != TIME_NEVER) {
        knative->panic_pods = MAX(knative->panic_pods, MAX(decision->stable.pods, decision->panic.pods));
        decision->proposed = knative->panic_pods;
    }
}

static int32_t highest_of_late(GArray *recent, TimeMs delay_ms, Recommendation latest)
{
    while (recent->len > 0 && g_array_index(recent, Recommendation, recent->len - 1).pods <= latest.pods) {
        g_array_set_size(recent, recent->len - 1);
    }
    g_array_append_val(recent, latest);
    while (recent->len > 1 && g_array_index(recent, Recommendation, 0).at_ms <= latest.at_ms - delay_ms) {
        g_array_remove_index(recent, 0);
    }
    return g_array_index(recent, Recommendation, 0).pods;
}

static double excess_burst_capacity(const KnativeSpec *spec, int32_t ready, double load)
{
    return spec->burst_capacity > 0 ? floor(ready * spec->capacity - spec->burst_capacity - load)
                                    : spec->burst_capacity;
}

/* autoscaler.Scale. Without data the last answer stands. */
static void run_decider(Knative *knative, const KnativeSpec *spec, TimeMs now_ms, KnativeMeans means,
                        int32_t ready)
{
    KnativeDecision *decision = &knative->last;
    knative->means = means;
    decision->ready = MAX(ready, 1);
    decision->proposed = -1;
    if (isnan(means.stable)) {
        return;
    }
    propose(knative, spec, now_ms, means, decision);
    const Recommendation latest = {now_ms - now_ms % KNATIVE_TICK_MS, decision->proposed};
    knative->desired = highest_of_late(knative->recent, spec->scale_down_delay_ms, latest);
    decision->panicking = knative->panic_ms != TIME_NEVER;
    decision->panic_until_ms = decision->panicking ? knative->panic_ms + spec->window_ms : 0;
    decision->excess_burst_capacity = excess_burst_capacity(spec, ready, means.panic);
}

/* handleScaleToZero. Sets the replicas, and gives the count that the status wants: -1 if that is unknown. */
static int32_t towards_zero(const Knative *knative, const KnativeSpec *spec, TimeMs now_ms,
                            KnativeDecision *decision)
{
    if (knative->phase == KNATIVE_ACTIVE) {
        decision->zero = KNATIVE_ZERO_ACTIVE;
        decision->zero_until_ms = knative->phase_ms + spec->window_ms;
        if (now_ms >= decision->zero_until_ms) {
            return 0;
        }
        decision->replicas = 1;
        return 1;
    }
    const bool activating = knative->phase == KNATIVE_ACTIVATING;
    decision->zero_until_ms = activating
                                  ? knative->phase_ms + spec->progress_deadline_ms + ACTIVATION_BUFFER_MS
                                  : MAX(knative->phase_ms + spec->retention_ms,
                                        MIN(knative->phase_ms, knative->proxied_ms) + spec->grace_ms);
    if (now_ms >= decision->zero_until_ms) {
        decision->zero = KNATIVE_ZERO_REACHED;
        decision->replicas = 0;
        return 0;
    }
    decision->zero = activating ? KNATIVE_ZERO_ACTIVATING : KNATIVE_ZERO_INACTIVE;
    return activating ? -1 : 0;
}

/* ReconcileKind. True if the status has changed, which makes the reconciler run again. */
static bool reconcile_once(Knative *knative, const KnativeSpec *spec, TimeMs now_ms, int32_t ready)
{
    KnativeDecision *decision = &knative->last;
    const int32_t initial = MIN(spec->initial, spec->max);
    const bool was_initialized = knative->initialized;
    decision->delayed = knative->desired >= 0                  ? knative->desired
                        : knative->phase == KNATIVE_ACTIVATING ? 0
                                                               : decision->replicas;
    decision->least =
        MAX(MAX(spec->min, !spec->scales_to_zero), was_initialized || initial < 2 ? 0 : initial);
    decision->bounded = MIN(MAX(decision->delayed, decision->least), spec->max);
    decision->zero = KNATIVE_ZERO_NOT_DESIRED;
    int32_t wanted = decision->bounded;
    if (wanted > 0) {
        decision->replicas = wanted;
    } else {
        wanted = towards_zero(knative, spec, now_ms, decision);
    }
    decision->proxied =
        wanted <= 0 || knative->desired < 0 || ready == 0 || decision->excess_burst_capacity < 0;
    knative->proxied_ms = decision->proxied ? MIN(knative->proxied_ms, now_ms) : TIME_NEVER;

    const bool enough = ready >= MAX(spec->min, was_initialized ? 1 : initial);
    knative->initialized |= enough;
    decision->phase = wanted == 0 ? KNATIVE_INACTIVE : enough ? KNATIVE_ACTIVE : KNATIVE_ACTIVATING;
    if (decision->phase == knative->phase) {
        return knative->initialized != was_initialized;
    }
    knative->phase = decision->phase;
    knative->phase_ms = now_ms;
    return true;
}

static void reconcile(Knative *knative, const KnativeSpec *spec, TimeMs now_ms, int32_t replicas,
                      int32_t ready)
{
    knative->last.replicas = replicas;
    for (bool changed = true; changed;) {
        changed = reconcile_once(knative, spec, now_ms, ready);
    }
}

KnativeDecision knative_decide(Knative *knative, const KnativeSpec *spec, TimeMs now_ms, KnativeMeans means,
                               int32_t replicas, int32_t ready)
{
    run_decider(knative, spec, now_ms, means, ready);
    reconcile(knative, spec, now_ms, replicas, ready);
    return knative->last;
}

KnativeOutcome knative_pass_second(Knative *knative, const KnativeSpec *spec, KnativeSecond second)
{
    const int64_t now_s = second.now_ms / SECOND_MS;
    /* The activator reports one idle second after its last request. */
    if (second.busy || knative->was_busy || (scrapes(spec) && second.ready > 0)) {
        knative_record(knative, spec, now_s, second.total);
    }
    knative->was_busy = second.busy;
    const bool due = second.now_ms >= knative->tick_ms;
    const bool decides = due || (second.busy && knative->desired == 0);
    if (due) {
        knative->tick_ms = second.now_ms - second.now_ms % KNATIVE_TICK_MS + KNATIVE_TICK_MS;
    }
    if (decides) {
        run_decider(knative, spec, second.now_ms, knative_means(knative, spec, now_s), second.ready);
    }
    reconcile(knative, spec, second.now_ms, second.replicas, second.ready);
    return (KnativeOutcome){decides, knative->tick_ms, knative->means, &knative->last};
}
