#include "sim/study/fit/fit_verdict.h"

#include <math.h>

#include "sim/spec/format.h"

/* The most that a fit of some quality may miss by. */
typedef struct {
    double replicas, replica_share; /* either will do */
    double pod_hours, cpu;
    double p95_factor, high_p95_factor; /* up or down */
    double diverging_share;             /* of the time */
} Bounds;

static const Bounds GOOD = {0.5, 0.1, 0.1, 0.15, 1.3, 2, 0}, FAIR = {0.75, 0.2, 0.2, 0.3, 2, 5, 0.25};

/* An error that was not measured is within any bound. */
static bool beyond_factor(double error, double factor)
{
    return 1 + error > factor || 1 + error < 1 / factor;
}

static char *latency_miss(const FitErrors *errors, const Bounds *bounds)
{
    if (beyond_factor(errors->p95_error, bounds->p95_factor)) {
        return g_strdup_printf("its p95 is typically %s times the measured one",
                               format_number(1 + errors->p95_error).text);
    }
    if (beyond_factor(errors->high_p95_error, bounds->high_p95_factor)) {
        return g_strdup_printf("its p95 in the slowest tenth of the time is %s times the measured one",
                               format_number(1 + errors->high_p95_error).text);
    }
    return NULL;
}

static char *divergence_miss(const Fit *fit, const FitErrors *errors, const Bounds *bounds)
{
    const Divergence *longest = NULL;
    double total_s = 0, longest_s = 0;
    for (guint i = 0; i < fit->backtest.divergences->len; i++) {
        const Divergence *divergence = &g_array_index(fit->backtest.divergences, Divergence, i);
        const double length_s = fmax(divergence->end_s - fmax(divergence->start_s, errors->from_s), 0);
        total_s += length_s;
        longest = length_s > longest_s ? divergence : longest;
        longest_s = fmax(longest_s, length_s);
    }
    if (!longest || total_s <= bounds->diverging_share * (fit->duration_s - errors->from_s)) {
        return NULL;
    }
    return g_strdup_printf("it diverges for %s, with %.0f replicas where the cluster had %.0f",
                           format_duration(total_s).text, longest->simulated, longest->measured);
}

/* The first bound that is passed, as a clause; NULL if there is none. */
static char *first_miss(const Fit *fit, const FitErrors *errors, const Bounds *bounds)
{
    if (isnan(errors->replica_mae)) {
        return g_strdup("no replicas were measured to test it on");
    }
    char *diverges = divergence_miss(fit, errors, bounds);
    if (diverges) {
        return diverges;
    }
    if (errors->replica_mae > fmax(bounds->replicas, bounds->replica_share * errors->mean_replicas)) {
        return g_strdup_printf("it misses by %.2f replicas of %.1f", errors->replica_mae,
                               errors->mean_replicas);
    }
    if (fabs(errors->pod_hours_error) > bounds->pod_hours) {
        return g_strdup_printf("it misses by %+.1f%% in pod-hours", 100 * errors->pod_hours_error);
    }
    if (fit->cpu_error > bounds->cpu) {
        return g_strdup_printf("the load leaves %s of the CPU unexplained",
                               format_percent(fit->cpu_error).text);
    }
    if (fabs(errors->cpu_error) > bounds->cpu) {
        return g_strdup_printf("it misses by %+.1f%% in CPU time", 100 * errors->cpu_error);
    }
    return latency_miss(errors, bounds);
}

static char *verdict_text(const Fit *fit, const FitErrors *errors)
{
    static const char *const ADVICE[] = {
        [FIT_GOOD] = "",
        [FIT_FAIR] = " Trust only differences between settings that are larger than that.",
        [FIT_POOR] =
            (" Do not change production on this model. Check that the manifests are those that ran, that "
             "nothing else scaled the workload, and that the series are of the same pods and times."),
    };
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The fit is %s%s%s.", fit_quality_name(fit->quality), fit->reason ? ": " : "",
                    fit->reason ? fit->reason : "");
    if (!isnan(errors->replica_mae)) {
        g_string_append_printf(text, " %s model misses by %.2f replicas of %.1f on average",
                               errors->from_s > 0 ? "On the held-out data the" : "The", errors->replica_mae,
                               errors->mean_replicas);
        if (!isnan(fit->cpu_error)) {
            g_string_append_printf(text, ", by %s in CPU", format_percent(fit->cpu_error).text);
        }
        if (!isnan(errors->p95_error)) {
            g_string_append_printf(text, ", by %+.0f%% in p95", round(100 * errors->p95_error) + 0.0);
        }
        g_string_append_printf(text, " and by %+.1f%% in pod-hours.", 100 * errors->pod_hours_error);
    }
    g_string_append(text, isnan(errors->p95_error) ? " Latency is not tested." : "");
    g_string_append(text, ADVICE[fit->quality]);
    return g_string_free(text, FALSE);
}

static void note_untested_scaling(Fit *fit, const Observed *observed)
{
    bool rose = false, fell = false;
    double before = NAN;
    for (size_t row = 0; row < observed->count; row++) {
        const double replicas = observed->series[OBSERVED_REPLICAS][row];
        rose = rose || replicas > before;
        fell = fell || replicas < before;
        before = isnan(replicas) ? before : replicas;
    }
    if (!rose && !fell) {
        sentences_add(fit->notes,
                      "The measured replicas never change, so the backtest does not test scaling.");
    } else if (!rose || !fell) {
        sentences_add(fit->notes, "The measured replicas never %s, so the backtest does not test scaling %s.",
                      rose ? "fall" : "rise", rose ? "down" : "up");
    }
}

void fit_judge(Fit *fit, const Observed *observed)
{
    const FitErrors *errors = fit->held_out.from_s > 0 ? &fit->held_out : &fit->backtest.errors;
    fit->quality = FIT_POOR;
    fit->reason = first_miss(fit, errors, &FAIR);
    if (!fit->reason) {
        fit->reason = first_miss(fit, errors, &GOOD);
        fit->quality = fit->reason ? FIT_FAIR : FIT_GOOD;
    }
    fit->verdict = verdict_text(fit, errors);
    note_untested_scaling(fit, observed);
    g_autofree char *miss = latency_miss(errors, &GOOD);
    const bool fitted = !isnan(fit->app[FIT_WAIT_PER_REQUEST].value) && !isnan(errors->p95_error);
    fit->latency_calibrated = fitted && !miss;
    if (fitted && miss) {
        sentences_add(fit->notes, "Latency is uncalibrated: even with the fitted wait, %s.%s", miss,
                      errors->p95_error > 0 && errors->high_p95_error > 0
                          ? " If a load generator paced the requests, add --set app.arrivals=even."
                          : "");
    }
}
