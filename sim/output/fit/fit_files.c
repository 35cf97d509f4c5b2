#include <string.h>

#include "sim/output/fit/fit_output.h"
#include "sim/output/fit/fit_plot.h"
#include "sim/output/fit/fit_scenario.h"
#include "sim/output/run/json_out.h"
#include "sim/output/run/result_files.h"

typedef struct {
    const Fit *fit;
    const Observed *observed;
} Picture;

static char *script_of(const void *data, PlotFormat format)
{
    const Picture *picture = data;
    return fit_plot_script(picture->fit, picture->observed, format);
}

/* Unlike other results, these have names that a user's own inputs may have. */
static bool check_replaceable(const char *folder, GError **error)
{
    for (const char *const *name = FIELD_WORDS(FIT_SCENARIO_FILE, FIT_MANIFESTS_FILE, FIT_LOAD_FILE); *name;
         name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *text = NULL;
        if (g_file_test(path, G_FILE_TEST_EXISTS) &&
            !(g_file_get_contents(path, &text, NULL, NULL) && strstr(text, FIT_FILE_MARK))) {
            origin_fail(error, (Origin){g_intern_string(path), 0},
                        "fit did not write this file, and will not replace it; give --out another folder");
            return false;
        }
    }
    return true;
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
    if (!check_replaceable(folder, error)) {
        return false;
    }
    const Documents *documents = inputs_documents(inputs);
    g_autoptr(GString) scenario = fit_scenario_text(fit, observed, documents, notes);
    g_autoptr(GString) manifests = fit_manifests_text(documents);
    g_autoptr(GString) load = fit_load_text(observed);
    g_autoptr(GString) backtest = backtest_table(&fit->backtest);
    g_autoptr(GString) summary = g_string_new(NULL);
    json_append(summary, json_of_fit(fit, observed));
    const DataFile files[] = {{FIT_SCENARIO_FILE, scenario},
                              {FIT_MANIFESTS_FILE, manifests},
                              {FIT_LOAD_FILE, load},
                              {"backtest.csv", backtest},
                              {"summary.json", summary}};
    g_auto(Report) report = {.name = "fit", .command = command, .lead_sections = 3};
    Screen screen = report_screen(&report);
    fit_screen_draw(&screen, fit, observed, ".");
    return data_files_write(folder, files, G_N_ELEMENTS(files), fit->backtest.seeds > 0 ? script_of : NULL,
                            &(Picture){fit, observed}, &report, notes, error);
}
