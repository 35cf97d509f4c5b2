#include "sim/study/fit/backtest.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "sim/input/scenario/load.h"
#include "sim/input/settings/settings.h"
#include "sim/record/result.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"
#include "sim/spec/snapshot.h"
#include "sim/study/fit/divergence.h"
#include "sim/study/fit/fit_verdict.h"
#include "sim/study/runner.h"

typedef struct {
    const Spec *spec;
    size_t workload;
    const Observed *observed;
    const BacktestPlan *plan;
    Fit *fit;
    GMutex lock;                  /* of the fit's points */
    FitErrors *errors, *held_out; /* for each seed */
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

Value *backtest_settings(const Fit *fit, const WorkloadSpec *workload, const Observed *observed,
                         GError **error)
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
    return g_steal_pointer(&settings);
}

size_t backtest_fitted_rows(const BacktestPlan *plan, const Observed *observed)
{
    g_assert(plan->held_out_share >= 0 && plan->held_out_share < 1);
    return MAX(1, (size_t)llround((1 - plan->held_out_share) * (double)observed->count));
}

static const Snapshot *snapshot_at(const Replay *replay, const Result *result, size_t row)
{
    const GArray *timeline = result->workloads[replay->workload].timeline;
    const size_t index = (size_t)((double)row * replay->observed->step_s / result->sample_s);
    return &g_array_index(timeline, Snapshot, MIN(index, timeline->len - 1));
}

static double relative_error(double simulated, double measured)
{
    return simulated == measured ? 0 : simulated / measured - 1;
}

static void compare_latency(const Replay *replay, const Result *result, size_t first_row, FitErrors *errors)
{
    const Observed *observed = replay->observed;
    const double *p95_s = observed->load_from_cpu ? NULL : observed->series[OBSERVED_P95_S];
    g_autofree double *ratios = g_new(double, observed->count), *measured = g_new(double, observed->count),
                      *simulated = g_new(double, observed->count);
    size_t count = 0;
    for (size_t row = first_row; p95_s && row < observed->count; row++) {
        measured[count] = p95_s[row];
        simulated[count] = snapshot_at(replay, result, row)->p95_s;
        if (measured[count] > 0 && simulated[count] > 0) {
            ratios[count] = simulated[count] / measured[count];
            count++;
        }
    }
    const size_t high = count * 9 / 10;
    errors->p95_error = count > 0 ? gsl_stats_median(ratios, 1, count) - 1 : NAN;
    errors->high_p95_error = count > 0 ? relative_error(gsl_stats_select(simulated, 1, count, high),
                                                        gsl_stats_select(measured, 1, count, high))
                                       : NAN;
}

static FitErrors errors_from(const Replay *replay, const Result *result, size_t first_row)
{
    const Observed *observed = replay->observed;
    double rows = 0, missed = 0, measured = 0, simulated = 0, measured_cores = 0, simulated_cores = 0;
    for (size_t row = first_row; row < observed->count; row++) {
        const Snapshot *now = snapshot_at(replay, result, row);
        const double replicas = observed->series[OBSERVED_REPLICAS][row];
        const double cores = observed->series[OBSERVED_CPU_CORES][row];
        if (!isnan(replicas)) {
            rows++;
            missed += fabs(now->replicas - replicas);
            measured += replicas;
            simulated += now->replicas;
        }
        if (cores > 0 && !isnan(now->cpu_cores)) {
            measured_cores += cores;
            simulated_cores += now->cpu_cores;
        }
    }
    FitErrors errors = {.from_s = (double)first_row * observed->step_s,
                        .mean_replicas = measured / rows,
                        .replica_mae = missed / rows,
                        .pod_hours_error = rows > 0 ? relative_error(simulated, measured) : NAN,
                        .cpu_error = relative_error(simulated_cores, measured_cores)};
    compare_latency(replay, result, first_row, &errors);
    return errors;
}

static FitErrors mean_errors(const FitErrors *seeds, size_t count)
{
    FitErrors mean = {.from_s = seeds->from_s, .mean_replicas = seeds->mean_replicas};
    for (size_t i = 0; i < count; i++) {
        mean.replica_mae += seeds[i].replica_mae / (double)count;
        mean.pod_hours_error += seeds[i].pod_hours_error / (double)count;
        mean.cpu_error += seeds[i].cpu_error / (double)count;
        mean.p95_error += seeds[i].p95_error / (double)count;
        mean.high_p95_error += seeds[i].high_p95_error / (double)count;
    }
    return mean;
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
    replay->errors[index] = errors_from(replay, result, 0);
    replay->held_out[index] = errors_from(replay, result, backtest_fitted_rows(replay->plan, observed));
    g_mutex_lock(&replay->lock);
    for (size_t row = 0; row < observed->count; row++) {
        BacktestPoint *point = &g_array_index(replay->fit->backtest.points, BacktestPoint, row);
        const double replicas = snapshot_at(replay, result, row)->replicas;
        point->simulated += replicas; /* whole numbers, so the order of the seeds does not matter */
        point->lowest = fmin(point->lowest, replicas);
        point->highest = fmax(point->highest, replicas);
    }
    g_mutex_unlock(&replay->lock);
    return true;
}

static void sum_up(Backtest *backtest, double step_s)
{
    double measured = 0, simulated = 0;
    for (guint i = 0; i < backtest->points->len; i++) {
        BacktestPoint *point = &g_array_index(backtest->points, BacktestPoint, i);
        point->simulated /= (double)backtest->seeds;
        if (!isnan(point->measured)) {
            measured += point->measured;
            simulated += point->simulated;
        }
    }
    backtest->measured_pod_hours = measured * step_s / 3600;
    backtest->simulated_pod_hours = simulated * step_s / 3600;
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
    g_autoptr(Value) settings =
        set_start(fit, observed, error) ? backtest_settings(fit, workload, observed, error) : NULL;
    g_autoptr(Spec) spec = settings ? inputs_resolve(inputs, &(Policy){.settings = settings}, error) : NULL;
    if (!spec) {
        return false;
    }
    g_autofree FitErrors *errors = g_new(FitErrors, plan->seeds), *held_out = g_new(FitErrors, plan->seeds);
    Replay replay = {
        .spec = spec, .observed = observed, .plan = plan, .fit = fit, .errors = errors, .held_out = held_out};
    replay.workload = (size_t)(spec_workload_named(spec, fit->workload) - spec->workloads);
    g_mutex_init(&replay.lock);
    const bool ran = runner_run(plan->seeds, plan->jobs, replay_seed, &replay, error);
    g_mutex_clear(&replay.lock);
    if (ran) {
        fit->backtest.seeds = plan->seeds;
        fit->backtest.errors = mean_errors(errors, plan->seeds);
        if (backtest_fitted_rows(plan, observed) < observed->count) {
            fit->held_out = mean_errors(held_out, plan->seeds);
        }
        sum_up(&fit->backtest, observed->step_s);
        fit->dated = observed->dated || spec->has_date;
        fit->starts_at_unix_s = observed->dated ? observed->starts_at_unix_s : spec->starts_at_unix_s;
        divergences_find(fit, &(Evidence){observed, &spec->workloads[replay.workload], &spec->control});
        fit_judge(fit, observed);
    }
    return ran;
}
