#include "sim/output/fit/fit_output.h"
#include "sim/output/fit/fit_plot.h"
#include "sim/output/fit/fit_scenario.h"

typedef struct {
    const Fit *fit;
    const Observed *observed;
} Picture;

static char *script_of(const void *data, PlotFormat format)
{
    const Picture *picture = data;
    return fit_plot_script(picture->fit, picture->observed, format);
}

static GString *backtest_table(const Backtest *backtest)
{
    GString *text = g_string_new("t,measured,simulated,lowest,highest\n");
    for (guint i = 0; backtest->seeds > 0 && i < backtest->points->len; i++) {
        const BacktestPoint *point = &g_array_index(backtest->points, BacktestPoint, i);
        g_string_append_printf(text, "%.15g,", point->t_s);
        if (!isnan(point->measured)) {
            g_string_append_printf(text, "%.6g", point->measured);
        }
        g_string_append_printf(text, ",%.6g,%.6g,%.6g\n", point->simulated, point->lowest, point->highest);
    }
    return text;
}

bool fit_files_write(const char *folder, const Fit *fit, const Observed *observed, const Inputs *inputs,
                     const char *command, GPtrArray *notes, GError **error)
{
    const Documents *documents = inputs_documents(inputs);
    const Picture picture = {fit, observed};
    g_auto(ResultFiles) files = {.kind = RESULT_FIT,
                                 .script_of = fit->backtest.seeds > 0 ? script_of : NULL,
                                 .plotted = &picture,
                                 .report = {.name = "fit", .command = command}};
    result_files_add(&files, FIT_SCENARIO_FILE, fit_scenario_text(fit, observed, documents, notes));
    result_files_add(&files, FIT_MANIFESTS_FILE, fit_manifests_text(documents));
    result_files_add(&files, FIT_LOAD_FILE, fit_load_text(observed));
    result_files_add(&files, BACKTEST_FILE, backtest_table(&fit->backtest));
    json_append(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), json_of_fit(fit, observed));
    Screen screen = report_screen(&files.report);
    fit_screen_draw(&screen, fit, observed, ".");
    return result_folder_write(folder, &files, notes, error);
}
