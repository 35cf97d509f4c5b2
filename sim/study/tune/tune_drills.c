#include "sim/study/tune/tune_drills.h"

#include "sim/study/tune/tune_load.h"

#define RISE_FACTOR 3.0
#define MORE_CPU 0.2
/* A run this many times further from the goal than today's worst has failed, and is stopped. */
#define CLEAR_FAILURE 1.5

enum {
    LEAD_MS = MINUTE_MS, /* before anything happens */
    SLOWEST_RISE_MS = 5 * MINUTE_MS,
    STEEPER = 4, /* times the load's own rise */
    AFTERMATH_MS = 5 * MINUTE_MS,
    LONGEST_START_MS = 15 * MINUTE_MS,
};

struct Drills {
    const Inputs *inputs;
    const Spec *spec;
    TunePass pass;
    TimeMs rise_ms;
    Excerpt *excerpts[DRILL_KINDS]; /* NULL where there is no such drill */
    Trial *today[DRILL_KINDS];      /* NULL until it has run */
    DrillKind first;                /* the last that failed, as the next settings are likely to fail it too */
};

/* Long enough for two rounds of new pods to start and warm up. */
static TimeMs aftermath_ms(const Spec *spec)
{
    TimeMs start_ms = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const AppSpec *app = &spec->workloads[i].app;
        if (tune_covers(spec, &spec->workloads[i])) {
            start_ms = MAX(start_ms, app->image_pull_ms + app->startup_ms + app->warmup_ms);
        }
    }
    return AFTERMATH_MS + time_floor(2 * MIN(start_ms, LONGEST_START_MS));
}

static Curve *rise_to(double level, TimeMs rise_ms)
{
    const double low = level / RISE_FACTOR;
    const CurvePiece pieces[] = {{time_to_s(LEAD_MS), low, (level - low) / time_to_s(rise_ms)},
                                 {time_to_s(LEAD_MS + rise_ms), level, 0}};
    return curve_pieces(pieces, G_N_ELEMENTS(pieces));
}

static void add_events(Excerpt *excerpt, const Spec *spec, DrillKind kind)
{
    TimedEvent event = {.at_ms = LEAD_MS, .kind = TIMED_KILL_NODES, .workload = EVERY_WORKLOAD, .count = 1};
    if (kind == DRILL_LOSS && spec->cluster.present) {
        g_array_append_val(excerpt->events, event);
        return;
    }
    event.kind = kind == DRILL_LOSS ? TIMED_KILL_PODS : TIMED_ROLLOUT;
    for (event.workload = 0; event.workload < spec->workload_count; event.workload++) {
        const WorkloadSpec *workload = &spec->workloads[event.workload];
        const bool rolls = !workload->scaled_job && !workload->rollout_gaps;
        if (tune_covers(spec, workload) && (kind == DRILL_LOSS || rolls)) {
            g_array_append_val(excerpt->events, event);
        }
    }
}

/* Each workload is at its own peak. The clock, which schedules go by, is that of `clock_ms`. */
static Excerpt *excerpt_for(const Drills *drills, DrillKind kind, const LoadPeak *peaks, TimeMs clock_ms)
{
    const Spec *spec = drills->spec;
    const bool rises = kind == DRILL_STEEP_RISE;
    const TimeMs duration_ms = LEAD_MS + (rises ? drills->rise_ms : 0) + aftermath_ms(spec);
    g_autoptr(Excerpt) excerpt = excerpt_new(MAX(clock_ms - LEAD_MS, 0), duration_ms);
    bool happens = false;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const bool ramps = rises && peaks[i].level > 0;
        happens = happens || ramps;
        g_ptr_array_add(excerpt->loads, ramps ? rise_to(peaks[i].level, drills->rise_ms)
                                              : load_stretch(spec, i, peaks[i].at_ms - LEAD_MS, duration_ms));
    }
    if (kind == DRILL_MORE_CPU) {
        excerpt->cpu_factor += MORE_CPU;
        happens = true;
    } else if (!rises) {
        add_events(excerpt, spec, kind);
        happens = excerpt->events->len > 0;
    }
    return happens ? g_steal_pointer(&excerpt) : NULL;
}

Drills *drills_new(const Inputs *inputs, const Spec *today, const TunePass *pass)
{
    Drills *drills = g_new(Drills, 1);
    *drills = (Drills){.inputs = inputs, .spec = today, .pass = *pass, .rise_ms = SLOWEST_RISE_MS};
    g_autofree LoadPeak *peaks = g_new(LoadPeak, today->workload_count);
    LoadPeak busiest = {0};
    for (size_t i = 0; i < today->workload_count; i++) {
        peaks[i] = load_peak(today, i, 1 - 1 / RISE_FACTOR);
        drills->rise_ms = MIN(drills->rise_ms, peaks[i].rise_ms / STEEPER);
        const bool picked = today->picked && tune_covers(today, &today->workloads[i]);
        if (peaks[i].requests > 0 && (picked || peaks[i].requests > busiest.requests)) {
            busiest = (LoadPeak){.at_ms = peaks[i].at_ms, .requests = picked ? INFINITY : peaks[i].requests};
        }
    }
    for (DrillKind kind = 0; kind < DRILL_KINDS && busiest.requests > 0; kind++) {
        drills->excerpts[kind] = excerpt_for(drills, kind, peaks, busiest.at_ms);
    }
    return drills;
}

void drills_free(Drills *drills)
{
    for (DrillKind kind = 0; kind < DRILL_KINDS; kind++) {
        g_clear_pointer(&drills->today[kind], trial_free);
        g_clear_pointer(&drills->excerpts[kind], excerpt_free);
    }
    g_free(drills);
}

/* Today's must have run, unless `settings` is NULL. */
static Trial *run_drill(const Drills *drills, DrillKind kind, const Value *settings, double cutoff,
                        GError **error)
{
    g_autoptr(Trial) trial = trial_new(drills->inputs, settings, error);
    TunePass pass = drills->pass;
    pass.excerpt = drills->excerpts[kind];
    pass.plan.first.cutoff.ratio = cutoff;
    const bool ran = trial && trials_run(&trial, 1, settings ? drills->today[kind] : trial, &pass, 1, error);
    return ran ? g_steal_pointer(&trial) : NULL;
}

static DrillScore score_of(const Trial *trial, double strain)
{
    return (DrillScore){.meets = trial->verdict.meets,
                        .passes = strain <= 1,
                        .p95_s = candidate_spread(trial->candidate, STAT_P95).mean,
                        .failed = candidate_spread(trial->candidate, STAT_FAILED).mean};
}

static bool score_drill(Drills *drills, DrillKind kind, const Value *settings, bool thorough,
                        DrillResults *results, GError **error)
{
    if (!drills->today[kind]) {
        drills->today[kind] = run_drill(drills, kind, NULL, 0, error);
    }
    const Trial *today = drills->today[kind];
    if (!today || value_count(settings) == 0) {
        results->scores[kind] = today ? score_of(today, 0) : (DrillScore){0};
        return today != NULL;
    }
    const double cutoff = thorough ? 0 : CLEAR_FAILURE * fmax(today->verdict.strain, 1);
    g_autoptr(Trial) trial = run_drill(drills, kind, settings, cutoff, error);
    if (!trial) {
        return false;
    }
    const double strain =
        trial_is_stopped(trial) ? CLEAR_FAILURE : goal_drill_strain(today->runs, trial->runs);
    results->scores[kind] = score_of(trial, strain);
    if (strain > 1) {
        results->flaw = (Flaw){FLAW_DRILL, fmax(fmin(strain, CLEAR_FAILURE), results->flaw.ratio)};
        drills->first = kind;
    }
    return true;
}

bool drills_run(Drills *drills, const Value *settings, bool thorough, DrillResults *results, GError **error)
{
    *results = (DrillResults){0};
    const DrillKind first = drills->first;
    for (unsigned i = 0; i < DRILL_KINDS && (thorough || results->flaw.kind == FLAW_NONE); i++) {
        const DrillKind kind = (first + i) % DRILL_KINDS;
        if (drills->excerpts[kind] && !score_drill(drills, kind, settings, thorough, results, error)) {
            return false;
        }
    }
    return true;
}

char *drills_describe(const Drills *drills, DrillKind kind)
{
    if (!drills->excerpts[kind]) {
        return NULL;
    }
    switch (kind) {
    case DRILL_STEEP_RISE:
        return g_strdup_printf("load triples in %s", format_ms(drills->rise_ms).text);
    case DRILL_ROLLOUT:
        return g_strdup("a rollout");
    case DRILL_LOSS:
        return g_strdup(drills->spec->cluster.present ? "a node is lost" : "a pod is lost");
    default:
        return g_strdup_printf("%g%% more CPU a request", MORE_CPU * 100);
    }
}
