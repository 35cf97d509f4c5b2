#include "sim/output/fit/fit_output.h"
#include "sim/output/fit/fit_scenario.h"
#include "sim/output/fit/fit_words.h"
#include "sim/spec/shell.h"
#include "sim/spec/words.h"

typedef Words (*WordsFunc)(double figure);

static const WordsFunc WORDS_OF[FIT_KEYS] = {
    [FIT_CPU_PER_REQUEST] = words_duration,  [FIT_IDLE_CPU] = words_cores,
    [FIT_WAIT_PER_REQUEST] = words_duration, [FIT_STARTUP] = words_duration,
    [FIT_MEMORY_BASE] = words_bytes,         [FIT_MEMORY_PER_REQUEST] = words_bytes,
};

static void add_estimate(Table *table, const char *name, Estimate estimate, WordsFunc words)
{
    const Ink ink = isnan(estimate.value) ? INK_FAINT : INK_PLAIN;
    table_add(table, ink, "%s", name);
    table_add(table, ink, "%s", words(estimate.value).text);
    if (isnan(estimate.value)) {
        table_add(table, INK_FAINT, "not fitted");
    } else if (isnan(estimate.low)) {
        table_add(table, INK_WARNING, "assumed");
    } else {
        table_add(table, INK_PLAIN, "%s to %s", words(estimate.low).text, words(estimate.high).text);
    }
}

static void draw_estimates(Screen *screen, const Fit *fit)
{
    g_autoptr(Table) table = table_new("wrl");
    table_add(table, INK_FAINT, "%s", "");
    table_add(table, INK_FAINT, "fitted");
    table_add(table, INK_FAINT, "95%% interval");
    for (FitKey key = 0; key < FIT_KEYS; key++) {
        add_estimate(table, fit_key_name(key), fit->app[key], WORDS_OF[key]);
    }
    add_estimate(table, "lag of measured CPU", fit->lag_s, words_duration);
    table_draw(table, screen);
    screen_end_line(screen);
    screen_wrap(screen, INK_PLAIN, 0, "CPU samples: %zu used, %zu at the limit, %zu missing.",
                fit->samples_used, fit->samples_at_limit, fit->samples_missing);
}

static void draw_next_steps(Screen *screen, const Fit *fit, const char *folder)
{
    screen_end_line(screen);
    if (!folder) {
        screen_wrap(screen, INK_FAINT, 0, "--out DIR writes a plot, and a scenario that replays this load.");
        return;
    }
    if (fit->quality == FIT_POOR) {
        screen_wrap(screen, INK_WARNING, 0,
                    "Find in the plot where the two part before you tune with this scenario.");
        return;
    }
    g_autofree char *path = g_build_filename(*folder == '-' ? "." : "", folder, FIT_SCENARIO_FILE, NULL);
    g_autoptr(GString) scenario = g_string_new(NULL);
    shell_append_word(scenario, path);
    screen_wrap(screen, INK_BOLD, 0, "Next");
    screen_line(screen, INK_PLAIN, "  hpasim compare%s --policy new=FILE", scenario->str);
    screen_line(screen, INK_PLAIN, "  hpasim tune%s --expect failed=0.1%%%s", scenario->str,
                fit->latency_calibrated ? " --expect p95=DURATION" : "");
}

void fit_screen_draw(Screen *screen, const Fit *fit, const Observed *observed, const char *folder)
{
    static const Ink INKS[] = {[FIT_GOOD] = INK_GOOD, [FIT_FAIR] = INK_WARNING, [FIT_POOR] = INK_BAD};
    screen_wrap(screen, INK_BOLD, 0, "%s: %s of measurements, every %s", fit->workload,
                words_duration(fit->duration_s).text, words_duration(observed->step_s).text);
    screen_wrap(screen, INKS[fit->quality], 0, "%s", fit->verdict);
    screen_end_line(screen);
    draw_estimates(screen, fit);
    if (fit->backtest.seeds > 0) {
        g_autofree char *errors = fit_backtest_words(&fit->backtest);
        screen_wrap(screen, INK_PLAIN, 0, "Backtest: %s", errors);
    }
    screen_list(screen, "What the data can and cannot tell", INK_PLAIN, fit->notes);
    screen_list(screen, "How it was read", INK_FAINT, observed->readings);
    draw_next_steps(screen, fit, folder);
}
