#include "sim/study/fit/fit.h"

#include <math.h>
#include <string.h>

const char *fit_key_name(FitKey key)
{
    static const char *const NAMES[FIT_KEYS] = {
        [FIT_CPU_PER_REQUEST] = "cpu_per_request",   [FIT_IDLE_CPU] = "idle_cpu",
        [FIT_WAIT_PER_REQUEST] = "wait_per_request", [FIT_STARTUP] = "startup",
        [FIT_MEMORY_BASE] = "memory.base",           [FIT_MEMORY_PER_REQUEST] = "memory.per_request",
        [FIT_STARTUP_CPU] = "startup_cpu",
    };
    return NAMES[key];
}

const char *fit_quality_name(FitQuality quality)
{
    static const char *const NAMES[] = {[FIT_GOOD] = "good", [FIT_FAIR] = "fair", [FIT_POOR] = "poor"};
    return NAMES[quality];
}

static void divergence_clear(void *divergence)
{
    g_free(((Divergence *)divergence)->message);
}

static void setting_free(void *thing)
{
    FitSetting *setting = thing;
    g_free(setting->lua);
    g_free(setting);
}

Fit *fit_new(const char *workload)
{
    const Estimate unknown = {NAN, NAN, NAN};
    const FitErrors untested = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    Fit *fit = g_new(Fit, 1);
    *fit = (Fit){.workload = g_strdup(workload),
                 .cpu_cv = NAN,
                 .wait_cv = NAN,
                 .lag_s = unknown,
                 .unready_cores = unknown,
                 .cpu_error = NAN,
                 .settings = g_ptr_array_new_with_free_func(setting_free),
                 .backtest = {0, untested, NAN, NAN, g_array_new(FALSE, FALSE, sizeof(BacktestPoint)),
                              g_array_new(FALSE, FALSE, sizeof(Divergence))},
                 .held_out = untested,
                 .notes = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(fit->backtest.divergences, divergence_clear);
    for (FitKey key = 0; key < FIT_KEYS; key++) {
        fit->app[key] = unknown;
    }
    return fit;
}

void fit_free(Fit *fit)
{
    g_free(fit->workload);
    g_free(fit->reason);
    g_free(fit->verdict);
    g_ptr_array_unref(fit->settings);
    g_ptr_array_unref(fit->notes);
    g_array_unref(fit->backtest.points);
    g_array_unref(fit->backtest.divergences);
    g_free(fit);
}

void fit_set(Fit *fit, const char *key, const char *format, ...)
{
    for (guint i = 0; i < fit->settings->len; i++) {
        if (strcmp(((const FitSetting *)fit->settings->pdata[i])->key, key) == 0) {
            g_ptr_array_remove_index(fit->settings, i);
            break;
        }
    }
    FitSetting *setting = g_new(FitSetting, 1);
    va_list arguments;
    va_start(arguments, format);
    *setting = (FitSetting){key, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_ptr_array_add(fit->settings, setting);
}

void fit_set_cost(Fit *fit, double cv)
{
    const char *key = fit_key_name(FIT_CPU_PER_REQUEST);
    const double mean_s = fit->app[FIT_CPU_PER_REQUEST].value;
    if (cv == 1) {
        fit_set(fit, key, "%.4g", mean_s);
    } else if (cv == 0) {
        fit_set(fit, key, "dist.fixed(%.4g)", mean_s);
    } else {
        fit_set(fit, key, "dist.lognormal { mean = %.4g, cv = %.3g }", mean_s, cv);
    }
}
