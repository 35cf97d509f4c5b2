#include "sim/output/result_files.h"

#include "sim/output/csv_out.h"
#include "sim/output/folder.h"
#include "sim/output/gnuplot.h"
#include "sim/output/json_out.h"
#include "sim/output/plot_panels.h"

static const char *const PLOT_FILES[] = {[PLOT_SVG] = "plot.svg", [PLOT_PNG] = "plot.png"};

static bool write_plot(const char *folder, PlotScriptFunc script_of, const void *plot, PlotFormat format,
                       GError **error)
{
    g_autofree char *script = script_of(plot, format);
    g_autoptr(GString) picture = gnuplot_draw(script, error);
    return picture && folder_write(folder, PLOT_FILES[format], picture, error);
}

bool data_files_write(const char *folder, const DataFile *files, size_t count, PlotScriptFunc script_of,
                      const void *plot, GPtrArray *notes, GError **error)
{
    g_autoptr(GString) written = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (!folder_write(folder, files[i].name, files[i].contents, error)) {
            return false;
        }
        g_string_append_printf(written, "%s%s", i > 0 ? ", " : "", files[i].name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(PLOT_FILES); i++) {
        if (!folder_remove(folder, PLOT_FILES[i], error)) {
            return false;
        }
    }
    const bool can_plot = gnuplot_is_installed();
    for (PlotFormat format = 0; can_plot && script_of && format < G_N_ELEMENTS(PLOT_FILES); format++) {
        if (!write_plot(folder, script_of, plot, format, error)) {
            return false;
        }
        g_string_append_printf(written, ", %s", PLOT_FILES[format]);
    }
    g_ptr_array_add(notes, g_strdup_printf("Wrote to %s: %s", folder, written->str));
    if (!can_plot) {
        g_ptr_array_add(notes, g_strdup("No plots: they need gnuplot (apt install gnuplot-nox, dnf install "
                                        "gnuplot or brew install gnuplot)."));
    }
    return true;
}

static char *timeline_script(const void *plot, PlotFormat format)
{
    return plot_script(plot, format);
}

bool result_files_write(const char *folder, const Result *result, GPtrArray *notes, GError **error)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    g_autoptr(GString) timeline = g_string_new(NULL);
    g_autoptr(GString) events = g_string_new(NULL);
    json_append(summary, json_of_result(result));
    csv_append_timeline(timeline, result, NULL);
    json_append_events(events, result, NULL);
    const DataFile files[] = {
        {"summary.json", summary}, {"timeline.csv", timeline}, {"events.jsonl", events}};
    g_autoptr(Plot) plot = plot_of_result(result);
    return data_files_write(folder, files, G_N_ELEMENTS(files), timeline_script, plot, notes, error);
}

bool comparison_files_write(const char *folder, const Comparison *comparison, GPtrArray *notes,
                            GError **error)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    g_autoptr(GString) table = g_string_new(NULL);
    g_autoptr(GString) timeline = g_string_new(NULL);
    g_autoptr(GString) events = g_string_new(NULL);
    json_append(summary, json_of_comparison(comparison));
    csv_append_candidates(table, comparison->candidates);
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        csv_append_timeline(timeline, candidate->example, candidate->name);
        json_append_events(events, candidate->example, candidate->name);
    }
    const DataFile files[] = {{"summary.json", summary},
                              {"candidates.csv", table},
                              {"timeline.csv", timeline},
                              {"events.jsonl", events}};
    g_autoptr(Plot) plot = plot_of_comparison(comparison);
    return data_files_write(folder, files, G_N_ELEMENTS(files), timeline_script, plot, notes, error);
}
