#include "sim/study/tune/tune_goal.h"

#include <gsl/gsl_statistics_double.h>

#include "sim/spec/gaps.h"
#include "sim/spec/services.h"

/* A figure must stay this many standard deviations under its bound. */
#define MARGIN_SD 2.0
/* For a miss that has no ratio, as when nothing was served. */
#define FAR_OVER 1e3
/* As GOAL_SLACK, for the shorter and so noisier runs of a drill. */
#define DRILL_SLACK 0.05
#define UNFINISHED_SHARE 0.001
#define UNFINISHED_FEW 5.0

static const Result *run_at(const GPtrArray *runs, size_t index)
{
    return runs->pdata[index];
}

static const Expectation *bound_at(const GPtrArray *runs, size_t run, size_t index)
{
    return &g_array_index(run_at(runs, run)->expectations, Expectation, index);
}

static bool is_judged_through_callers(const WorkloadSpec *workload)
{
    return workload_is_internal(workload) && !workload_is_queue(workload);
}

const WorkloadSpec *goal_picked_callee(const Spec *spec)
{
    const WorkloadSpec *picked = spec_picked_among_several(spec);
    return picked && is_judged_through_callers(picked) ? picked : NULL;
}

const WorkloadSpec *goal_shown_workload(const Spec *spec)
{
    const WorkloadSpec *callee = goal_picked_callee(spec), *front = NULL;
    size_t fronts = 0;
    for (size_t i = 0; callee && i < spec->workload_count; i++) {
        if (spec->workloads[i].app.load_source != LOAD_NONE &&
            service_reaches(spec, i, (size_t)(callee - spec->workloads))) {
            front = &spec->workloads[i];
            fronts++;
        }
    }
    return !callee ? spec_picked_among_several(spec) : fronts == 1 ? front : NULL;
}

bool goal_holds_failures_to_baseline(const Spec *spec, size_t workload)
{
    const WorkloadSpec *callee = &spec->workloads[workload];
    const bool unbounded = is_judged_through_callers(callee) && !callee->expect.has[STAT_FAILED];
    for (size_t i = 0; unbounded && i < spec->workload_count; i++) {
        const ServerModel *model = &spec->workloads[i].app.model;
        for (size_t k = 0; k < model->call_count; k++) {
            if (model->calls[k].callee == workload && model->calls[k].optional) {
                return true;
            }
        }
    }
    return false;
}

bool goal_holds_to_baseline(const Spec *spec, size_t workload)
{
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        if (expect_is_about_service(kind) && !isnan(spec_limit_for(spec, &spec->workloads[workload], kind))) {
            return false;
        }
    }
    return !is_judged_through_callers(&spec->workloads[workload]);
}

static double ratio_of(const Expectation *bound)
{
    if (isnan(bound->value)) {
        return bound->met ? 0 : FAR_OVER;
    }
    if (bound->limit == 0) {
        return bound->met ? 0 : FAR_OVER + bound->value;
    }
    return bound->value / bound->limit;
}

static void judge_bound(GoalVerdict *verdict, const GPtrArray *runs, size_t index)
{
    g_autofree double *ratios = g_new(double, runs->len);
    for (size_t i = 0; i < runs->len; i++) {
        ratios[i] = ratio_of(bound_at(runs, i, index));
        verdict->meets = verdict->meets && bound_at(runs, i, index)->met;
        verdict->strain = fmax(verdict->strain, ratios[i]);
    }
    if (runs->len > 1) {
        const double high =
            gsl_stats_mean(ratios, 1, runs->len) + MARGIN_SD * gsl_stats_sd(ratios, 1, runs->len);
        verdict->strain = fmax(verdict->strain, high);
    }
}

typedef enum {
    MEAN_P95,
    MEAN_P99,
    MEAN_FAILED,
    MEAN_BACKLOG,
    MEAN_UNFINISHED,
    MEAN_REQUESTS,
    MEASURES,
} Measure;

typedef struct {
    double of[MEASURES];
} MeanService;

static MeanService mean_service(const GPtrArray *runs, size_t workload)
{
    MeanService mean = {0};
    for (size_t i = 0; i < runs->len; i++) {
        const WorkloadResult *one = &run_at(runs, i)->workloads[workload];
        const bool unserved = one->served < 1 && one->requests >= 1;
        const double values[MEASURES] = {
            [MEAN_P95] = unserved ? run_at(runs, i)->duration_s : one->latency.p95_s,
            [MEAN_P99] = unserved ? run_at(runs, i)->duration_s : one->latency.p99_s,
            [MEAN_FAILED] = one->failed,
            [MEAN_BACKLOG] = one->is_queue ? one->backlog_max : 0,
            [MEAN_UNFINISHED] = one->unfinished,
            [MEAN_REQUESTS] = one->requests,
        };
        for (Measure kind = 0; kind < MEASURES; kind++) {
            mean.of[kind] += isnan(values[kind]) ? 0 : values[kind] / runs->len;
        }
    }
    return mean;
}

/* Up to MEAN_BACKLOG. Half a request more is none more. */
static MeanService guard_limits(const MeanService *before, double load_scale)
{
    MeanService limits = {{
        [MEAN_P95] = before->of[MEAN_P95],
        [MEAN_P99] = before->of[MEAN_P99],
        [MEAN_FAILED] = before->of[MEAN_FAILED] * load_scale + 0.5,
        [MEAN_BACKLOG] = before->of[MEAN_BACKLOG] + 0.5,
    }};
    for (Measure kind = 0; kind <= MEAN_BACKLOG; kind++) {
        limits.of[kind] *= 1 + GOAL_SLACK;
    }
    return limits;
}

static double ratio_to_baseline(const MeanService *before, const MeanService *after, double load_scale)
{
    const MeanService limits = guard_limits(before, load_scale);
    double ratio = 0;
    for (Measure kind = 0; kind <= MEAN_BACKLOG; kind++) {
        ratio = limits.of[kind] > 0 ? fmax(ratio, after->of[kind] / limits.of[kind]) : ratio;
    }
    return ratio;
}

bool goal_can_stop_at(double ratio)
{
    return ratio <= FAR_OVER;
}

Expect *goal_guards_for_one_run(const GPtrArray *baseline, double load_scale)
{
    const Spec *spec = run_at(baseline, 0)->spec;
    const double scale = load_scale == 0 ? 1 : load_scale;
    Expect *guards = g_new0(Expect, spec->workload_count);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const MeanService before = mean_service(baseline, i), limits = guard_limits(&before, scale);
        const double requests = before.of[MEAN_REQUESTS] * scale;
        const double means[BOUNDED_STATS] = {
            [STAT_P95] = limits.of[MEAN_P95],
            [STAT_P99] = limits.of[MEAN_P99],
            [STAT_FAILED] = requests > 0 ? limits.of[MEAN_FAILED] / requests : 0,
            [STAT_BACKLOG] = workload_is_queue(&spec->workloads[i]) ? limits.of[MEAN_BACKLOG] : 0,
        };
        for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
            guards[i].has[kind] = means[kind] > 0 && goal_holds_to_baseline(spec, i);
            guards[i].limit[kind] = means[kind] * baseline->len;
        }
    }
    return guards;
}

/* What a table of bounds lets be under way: a backlog, or by Little's law the rate times a latency. */
static double under_way(const Expect *expect, double rps)
{
    double most = expect->has[STAT_BACKLOG] ? expect->limit[STAT_BACKLOG] : 0;
    for (StatKind kind = STAT_P50; kind <= STAT_P99; kind++) {
        most = expect->has[kind] ? fmax(most, rps * expect->limit[kind]) : most;
    }
    return most;
}

static double unfinished_allowed(const Result *run, size_t workload, const MeanService *before)
{
    const Spec *spec = run->spec;
    const double requests = before->of[MEAN_REQUESTS];
    const double rps = requests / run->duration_s;
    const double bounded =
        fmax(under_way(&spec->expect, rps), under_way(&spec->workloads[workload].expect, rps));
    return UNFINISHED_FEW + UNFINISHED_SHARE * requests + fmax(bounded, before->of[MEAN_UNFINISHED]);
}

static void judge_guards(GoalVerdict *verdict, const GPtrArray *baseline, const GPtrArray *runs,
                         double load_scale)
{
    const Spec *spec = run_at(baseline, 0)->spec;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const MeanService before = mean_service(baseline, i), after = mean_service(runs, i);
        double ratio = goal_holds_to_baseline(spec, i) ? ratio_to_baseline(&before, &after, load_scale) : 0;
        if (goal_holds_failures_to_baseline(spec, i)) {
            ratio = after.of[MEAN_FAILED] / guard_limits(&before, load_scale).of[MEAN_FAILED];
        }
        const double left =
            after.of[MEAN_UNFINISHED] / (unfinished_allowed(run_at(baseline, 0), i, &before) * load_scale);
        if (left > 1 && !is_judged_through_callers(&spec->workloads[i])) {
            verdict->leaves_work = true;
            ratio = fmax(ratio, left);
        }
        verdict->guards_hold = verdict->guards_hold && ratio <= 1;
        verdict->strain = fmax(verdict->strain, ratio);
    }
}

GoalVerdict goal_judge(const GPtrArray *baseline, const GPtrArray *runs, double load_scale)
{
    GoalVerdict verdict = {.meets = !gaps_withhold_verdict(run_at(runs, 0)->spec), .guards_hold = true};
    for (size_t i = 0; i < run_at(runs, 0)->expectations->len; i++) {
        if (load_scale == 0 || expect_is_about_service(bound_at(runs, 0, i)->kind)) {
            judge_bound(&verdict, runs, i);
        }
    }
    judge_guards(&verdict, baseline, runs, load_scale == 0 ? 1 : load_scale);
    verdict.meets = verdict.meets && verdict.guards_hold;
    return verdict;
}

static const Expectation *check_at(const GPtrArray *runs, size_t run, size_t index)
{
    return &g_array_index(run_at(runs, run)->checks, Check, index).outcome;
}

/* A miss without a figure, as when nothing was served, counts as far over. */
static double mean_of_check(const GPtrArray *runs, size_t index)
{
    double mean = 0;
    for (size_t i = 0; i < runs->len; i++) {
        const Expectation *check = check_at(runs, i, index);
        mean += (isnan(check->value) ? ratio_of(check) : check->value) / runs->len;
    }
    return mean;
}

double goal_drill_strain(const GPtrArray *baseline, const GPtrArray *runs)
{
    GoalVerdict verdict = {0};
    judge_guards(&verdict, baseline, runs, 1);
    for (size_t index = 0; index < MIN(run_at(runs, 0)->checks->len, run_at(baseline, 0)->checks->len);
         index++) {
        double to_bound = 0;
        for (size_t i = 0; i < runs->len && expect_is_about_service(check_at(runs, 0, index)->kind); i++) {
            to_bound = fmax(to_bound, ratio_of(check_at(runs, i, index)));
        }
        const double allowed = mean_of_check(baseline, index) * (1 + DRILL_SLACK);
        const double to_today = allowed > 0 ? mean_of_check(runs, index) / allowed : INFINITY;
        verdict.strain = fmax(verdict.strain, fmin(to_bound, to_today));
    }
    return verdict.strain;
}

void goal_list_missed(const GPtrArray *runs, GArray *missed)
{
    for (size_t index = 0; index < run_at(runs, 0)->expectations->len; index++) {
        const Expectation *worst = NULL;
        for (size_t i = 0; i < runs->len; i++) {
            const Expectation *bound = bound_at(runs, i, index);
            if (!bound->met && (!worst || ratio_of(bound) > ratio_of(worst))) {
                worst = bound;
            }
        }
        if (worst) {
            g_array_append_vals(missed, worst, 1);
        }
    }
}
