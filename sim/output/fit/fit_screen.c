#include "sim/output/fit/fit_output.h"
#include "sim/output/fit/fit_scenario.h"
#include "sim/output/fit/fit_text.h"
#include "sim/spec/format.h"
#include "sim/spec/shell.h"

enum {
    MOST_DIVERGENCES = 5
};

typedef ShortText (*WordsFunc)(double stat);

static const WordsFunc WORDS_OF[FIT_KEYS] = {
    [FIT_CPU_PER_REQUEST] = format_duration,  [FIT_IDLE_CPU] = format_cores,
    [FIT_WAIT_PER_REQUEST] = format_duration, [FIT_STARTUP] = format_duration,
    [FIT_MEMORY_BASE] = format_bytes,         [FIT_MEMORY_PER_REQUEST] = format_bytes,
    [FIT_STARTUP_CPU] = format_cores,
};

static void add_estimate(Table *table, const char *name, Estimate estimate, WordsFunc words)
{
    const Style style = isnan(estimate.value) ? STYLE_FAINT : STYLE_PLAIN;
    table_add(table, style, "%s", name);
    table_add(table, style, "%s", words(estimate.value).text);
    if (isnan(estimate.value)) {
        table_add(table, STYLE_FAINT, "not fitted");
    } else if (isnan(estimate.low)) {
        table_add(table, STYLE_WARNING, "assumed");
    } else {
        table_add(table, STYLE_PLAIN, "%s to %s", words(estimate.low).text, words(estimate.high).text);
    }
}

static void draw_estimates(Screen *screen, const Fit *fit)
{
    g_autoptr(Table) table = table_new("wrl");
    table_add_heading(table, "");
    table_add_heading(table, "fitted");
    table_add_heading(table, "95% interval");
    for (FitKey key = 0; key < FIT_KEYS; key++) {
        add_estimate(table, fit_key_name(key), fit->app[key], WORDS_OF[key]);
    }
    add_estimate(table, "lag of measured CPU", fit->lag_s, format_duration);
    table_draw(table, screen);
    screen_gap(screen);
    screen_wrap(screen, STYLE_PLAIN, 0, "CPU samples: %zu used, %zu at the limit, %zu missing.",
                fit->samples_used, fit->samples_at_limit, fit->samples_missing);
}

static void draw_divergences(Screen *screen, const Fit *fit)
{
    const GArray *all = fit->backtest.divergences;
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len; i++) {
        if (screen->style.full || fit_divergence_is_long(fit, i, MOST_DIVERGENCES)) {
            const Divergence *divergence = &g_array_index(all, Divergence, i);
            g_autofree char *times = fit_divergence_times(fit, divergence);
            sentences_add(sentences, "%s: %s", times, divergence->message);
        }
    }
    if (sentences->len < all->len) {
        sentences_add(sentences, "These are the longest of %u; --json lists all.", all->len);
    }
    screen_list(screen, "Where the cluster did what the model would not", STYLE_PLAIN, sentences);
}

static void draw_next_steps(Screen *screen, const Fit *fit, const char *folder)
{
    if (!folder) {
        screen_gap(screen);
        screen_wrap(screen, STYLE_FAINT, 0,
                    "--out DIR writes a plot, and a scenario that replays this load.");
        return;
    }
    if (fit->quality == FIT_POOR) {
        screen_gap(screen);
        screen_wrap(screen, STYLE_WARNING, 0,
                    "Find in the plot where the two part before you tune with this scenario.");
        return;
    }
    g_autofree char *path = g_build_filename(*folder == '-' ? "." : "", folder, FIT_SCENARIO_FILE, NULL);
    g_autoptr(GString) scenario = g_string_new(NULL);
    shell_append_word(scenario, path);
    g_autofree char *commands = g_strdup_printf(
        "hpasim compare%s --policy new=FILE\nhpasim tune%s --expect failed=0.1%%%s", scenario->str,
        scenario->str, fit->latency_calibrated ? " --expect p95=DURATION" : "");
    screen_heading(screen, "Next");
    screen_code(screen, 2, commands);
}

void fit_screen_draw(Screen *screen, const Fit *fit, const Observed *observed, const char *folder)
{
    static const Style STYLES[] = {
        [FIT_GOOD] = STYLE_GOOD, [FIT_FAIR] = STYLE_WARNING, [FIT_POOR] = STYLE_BAD};
    screen_wrap(screen, STYLE_BOLD, 0, "%s: %s of measurements, every %s", fit->workload,
                format_duration(fit->duration_s).text, format_duration(observed->step_s).text);
    screen_verdict(screen, STYLES[fit->quality], NULL, fit->verdict);
    screen_gap(screen);
    draw_estimates(screen, fit);
    if (fit->backtest.seeds > 0) {
        g_autofree char *errors = fit_backtest_text(&fit->backtest);
        screen_wrap(screen, STYLE_PLAIN, 0, "Backtest: %s", errors);
    }
    draw_divergences(screen, fit);
    screen_fold(screen);
    screen_list(screen, "What the data can and cannot tell", STYLE_PLAIN, fit->notes);
    screen_list(screen, "How it was read", STYLE_FAINT, observed->readings);
    draw_next_steps(screen, fit, folder);
}
