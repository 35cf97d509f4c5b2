#include "sim/study/fit/backtest.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "sim/input/scenario/load.h"
#include "sim/input/settings/settings.h"
#include "sim/record/result.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"
#include "sim/spec/snapshot.h"
#include "sim/study/runner.h"

/* The most that a fit of some quality may miss by. */
typedef struct {
    double replicas, replica_share; /* either will do */
    double pod_hours, cpu;
} Bounds;

static const Bounds GOOD = {0.5, 0.1, 0.1, 0.15}, FAIR = {0.75, 0.2, 0.2, 0.3};

#define MOST_P95_RATIO 1.3

typedef struct {
    const Spec *spec;
    size_t workload;
    const Observed *observed;
    const BacktestPlan *plan;
    Fit *fit;
    GMutex lock;        /* of the fit's points */
    double *maes;       /* for each seed */
    double *p95_ratios; /* likewise: the median of simulated over measured */
} Replay;

static Value *measured_load(const Observed *observed, Origin origin, double duration_s)
{
    g_autofree CurvePiece *pieces = g_new(CurvePiece, observed->count);
    for (size_t row = 0; row < observed->count; row++) {
        const double rps = observed->series[OBSERVED_RPS][row];
        pieces[row] = (CurvePiece){(double)row * observed->step_s,
                                   row > 0 && isnan(rps) ? pieces[row - 1].rps : rps, 0};
    }
    const LoadFacts facts = {.shown_s = duration_s,
                             .trace_s = duration_s,
                             .trace_step_s = observed->step_s,
                             .dated = observed->dated,
                             .starts_at_unix_s = observed->starts_at_unix_s};
    return load_from_curve(origin, curve_pieces(pieces, observed->count), facts, NULL);
}

static void put_setting(Value *settings, const Fit *fit, const char *key, const Value *value)
{
    g_autofree char *path = g_strdup_printf("%s:app.%s", fit->workload, key);
    value_put(settings, path, value);
}

static Spec *fitted_spec(const Fit *fit, const Inputs *inputs, const WorkloadSpec *workload,
                         const Observed *observed, GError **error)
{
    const Origin origin = {g_intern_static_string("--observed"), 0};
    g_autoptr(Value) settings = value_new_map(origin);
    put_setting(settings, fit, "load", measured_load(observed, origin, fit->duration_s));
    put_setting(settings, fit, "users", value_new_null(origin));
    put_setting(settings, fit, "think", value_new_null(origin));
    const MemoryUse *memory = &workload->app.containers[workload->pod.main].memory;
    if (!isnan(fit->app[FIT_MEMORY_BASE].value) && memory->leak_bytes_per_hour == 0 &&
        memory->release_half_life_ms == 0) {
        /* It may be written as a plain size, which has no keys to set. */
        put_setting(settings, fit, "memory", value_new_map(origin));
    }
    for (guint i = 0; i < fit->settings->len; i++) {
        const FitSetting *setting = fit->settings->pdata[i];
        g_autofree char *path = g_strconcat("app.", setting->key, NULL);
        const Value *value = settings_read_value(path, setting->lua, origin.file, NULL, error);
        if (!value) {
            return NULL;
        }
        put_setting(settings, fit, setting->key, value);
    }
    return inputs_resolve(inputs, &(Policy){.settings = settings}, error);
}

static bool replay_seed(void *context, size_t index, GError **error)
{
    Replay *replay = context;
    const Observed *observed = replay->observed;
    const double sample_s = observed->step_s == floor(observed->step_s) ? observed->step_s : 1;
    const RecordOptions options = {.engine = replay->plan->engine,
                                   .seed = replay->plan->first_seed + index,
                                   .timeline = true,
                                   .sample_ms = time_from_s(sample_s)};
    g_autoptr(Result) result = result_of_run(replay->spec, &options, error);
    if (!result) {
        return false;
    }
    const GArray *timeline = result->workloads[replay->workload].timeline;
    const double *p95_s = observed->series[OBSERVED_P95_S];
    g_autofree double *ratios = g_new(double, observed->count);
    size_t measured = 0, ratio_count = 0;
    double missed = 0;
    g_mutex_lock(&replay->lock);
    for (size_t row = 0; row < observed->count; row++) {
        BacktestPoint *point = &g_array_index(replay->fit->backtest.points, BacktestPoint, row);
        const Snapshot *now =
            &g_array_index(timeline, Snapshot, MIN((size_t)(point->t_s / sample_s), timeline->len - 1));
        point->simulated += now->replicas; /* whole numbers, so the order of the seeds does not matter */
        point->lowest = fmin(point->lowest, now->replicas);
        point->highest = fmax(point->highest, now->replicas);
        if (!isnan(point->measured)) {
            missed += fabs(now->replicas - point->measured);
            measured++;
        }
        if (p95_s && p95_s[row] > 0 && now->p95_s > 0) {
            ratios[ratio_count++] = now->p95_s / p95_s[row];
        }
    }
    g_mutex_unlock(&replay->lock);
    replay->maes[index] = missed / (double)measured;
    replay->p95_ratios[index] = gsl_stats_median(ratios, 1, ratio_count);
    return true;
}

static bool within(const Fit *fit, double mean_replicas, const Bounds *bounds)
{
    return fit->backtest.replica_mae <= fmax(bounds->replicas, bounds->replica_share * mean_replicas) &&
           fabs(fit->backtest.pod_hours_error) <= bounds->pod_hours && fit->cpu_error <= bounds->cpu;
}

static void judge_replicas(Fit *fit, double mean_replicas)
{
    static const char *const ADVICE[] = {
        [FIT_GOOD] = "",
        [FIT_FAIR] = " Trust only differences between settings that are larger than that.",
        [FIT_POOR] =
            (" Do not change production on this model. Check that the manifests are those that ran, that "
             "nothing else scaled the workload, and that the series are of the same pods and times."),
    };
    static const char *const NAMES[] = {[FIT_GOOD] = "good", [FIT_FAIR] = "fair", [FIT_POOR] = "poor"};
    fit->quality = FIT_POOR;
    if (within(fit, mean_replicas, &FAIR)) {
        fit->quality = within(fit, mean_replicas, &GOOD) ? FIT_GOOD : FIT_FAIR;
    }
    fit->verdict = g_strdup_printf(
        "The fit is %s: the model misses by %.2f replicas of %.1f on average, by %+.1f%% in pod-hours and "
        "by %s in CPU.%s",
        NAMES[fit->quality], fit->backtest.replica_mae, mean_replicas, 100 * fit->backtest.pod_hours_error,
        format_percent(fit->cpu_error).text, ADVICE[fit->quality]);
}

static void sum_up(Fit *fit, double step_s)
{
    Backtest *backtest = &fit->backtest;
    double measured = 0, simulated = 0, rows = 0, before = NAN;
    bool rose = false, fell = false;
    for (guint i = 0; i < backtest->points->len; i++) {
        BacktestPoint *point = &g_array_index(backtest->points, BacktestPoint, i);
        point->simulated /= (double)backtest->seeds;
        if (!isnan(point->measured)) {
            measured += point->measured;
            simulated += point->simulated;
            rows++;
            rose = rose || point->measured > before;
            fell = fell || point->measured < before;
            before = point->measured;
        }
    }
    backtest->measured_pod_hours = measured * step_s / 3600;
    backtest->simulated_pod_hours = simulated * step_s / 3600;
    backtest->pod_hours_error = simulated / measured - 1;
    judge_replicas(fit, measured / rows);
    if (!rose && !fell) {
        sentences_add(fit->notes,
                      "The measured replicas never change, so the backtest does not test scaling.");
    } else if (!rose || !fell) {
        sentences_add(fit->notes, "The measured replicas never %s, so the backtest does not test scaling %s.",
                      rose ? "fall" : "rise", rose ? "down" : "up");
    }
}

static void judge_latency(Fit *fit, double p95_ratio)
{
    if (isnan(fit->app[FIT_WAIT_PER_REQUEST].value)) {
        return;
    }
    fit->latency_calibrated = p95_ratio <= MOST_P95_RATIO && p95_ratio >= 1 / MOST_P95_RATIO;
    sentences_add(fit->notes, "%s backtest's p95 is typically %.2f times the measured one.",
                  fit->latency_calibrated ? "The" : "Latency is uncalibrated: even with the fitted wait, the",
                  p95_ratio);
}

static bool set_start(Fit *fit, const Observed *observed, GError **error)
{
    const double *replicas = observed->series[OBSERVED_REPLICAS];
    double first = NAN, most = 0;
    for (size_t row = 0; row < observed->count; row++) {
        const BacktestPoint point = {(double)row * observed->step_s, replicas[row], 0, INFINITY, 0};
        g_array_append_val(fit->backtest.points, point);
        first = isnan(first) ? replicas[row] : first;
        most = fmax(most, replicas[row]);
    }
    if (most == 0 || most > LIMIT_PODS) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--observed: replicas reaches %s, expected from 1 to %s", format_number(most).text,
                    format_number(LIMIT_PODS).text);
        return false;
    }
    fit_set(fit, "start", "%.0f", first);
    return true;
}

bool backtest_run(Fit *fit, const Inputs *inputs, const WorkloadSpec *workload, const Observed *observed,
                  const BacktestPlan *plan, GError **error)
{
    if (workload->app.model.load_scale != 1) {
        fit_set(fit, "load_scale", "1");
    }
    g_autoptr(Spec) spec =
        set_start(fit, observed, error) ? fitted_spec(fit, inputs, workload, observed, error) : NULL;
    if (!spec) {
        return false;
    }
    g_autofree double *maes = g_new(double, plan->seeds), *p95_ratios = g_new(double, plan->seeds);
    Replay replay = {
        .spec = spec, .observed = observed, .plan = plan, .fit = fit, .maes = maes, .p95_ratios = p95_ratios};
    replay.workload = (size_t)(spec_workload_named(spec, fit->workload) - spec->workloads);
    g_mutex_init(&replay.lock);
    const bool ran = runner_run(plan->seeds, plan->jobs, replay_seed, &replay, error);
    g_mutex_clear(&replay.lock);
    if (ran) {
        fit->backtest.seeds = plan->seeds;
        fit->backtest.replica_mae = gsl_stats_mean(maes, 1, plan->seeds);
        sum_up(fit, observed->step_s);
        judge_latency(fit, gsl_stats_mean(p95_ratios, 1, plan->seeds));
    }
    return ran;
}
