#include "sim/output/run/result_files.h"

#include "sim/output/formats/folder.h"
#include "sim/output/formats/gnuplot.h"
#include "sim/output/run/compare_screen.h"
#include "sim/output/run/csv_out.h"
#include "sim/output/run/json_out.h"
#include "sim/output/run/plot_panels.h"
#include "sim/output/run/run_screen.h"

static const char *const PLOT_FILES[] = {[PLOT_SVG] = "plot.svg", [PLOT_PNG] = "plot.png"};

#define REPORT_FILE "report.html"
#define COMMENT_FILE "summary.md"
#define NO_GNUPLOT                                                                                           \
    "No plots: they need gnuplot (apt install gnuplot-nox, dnf install gnuplot or brew install gnuplot)."

/* Returns the picture. */
static GString *write_plot(const char *folder, PlotScriptFunc script_of, const void *plot, PlotFormat format,
                           GError **error)
{
    g_autofree char *script = script_of(plot, format);
    g_autoptr(GString) picture = gnuplot_draw(script, error);
    return picture && folder_write(folder, PLOT_FILES[format], picture, error) ? g_steal_pointer(&picture)
                                                                               : NULL;
}

static bool write_report(const char *folder, const Report *report, const GString *svg, const char *no_plot,
                         GError **error)
{
    g_autoptr(GString) page = report_html(report, svg, no_plot);
    g_autoptr(GString) comment = report_markdown(report);
    return folder_write(folder, REPORT_FILE, page, error) &&
           folder_write(folder, COMMENT_FILE, comment, error);
}

bool data_files_write(const char *folder, const DataFile *files, size_t count, PlotScriptFunc script_of,
                      const void *plot, const Report *report, GPtrArray *notes, GError **error)
{
    g_autoptr(GString) written = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (!folder_write(folder, files[i].name, files[i].contents, error)) {
            return false;
        }
        g_string_append_printf(written, "%s%s", i > 0 ? ", " : "", files[i].name);
    }
    const char *const stale[] = {PLOT_FILES[PLOT_SVG], PLOT_FILES[PLOT_PNG], REPORT_FILE, COMMENT_FILE};
    for (size_t i = 0; i < G_N_ELEMENTS(stale); i++) {
        if (!folder_remove(folder, stale[i], error)) {
            return false;
        }
    }
    const bool can_plot = gnuplot_is_installed();
    g_autoptr(GString) svg = NULL;
    if (can_plot && script_of) {
        svg = write_plot(folder, script_of, plot, PLOT_SVG, error);
        g_autoptr(GString) png = svg ? write_plot(folder, script_of, plot, PLOT_PNG, error) : NULL;
        if (!png) {
            return false;
        }
        g_string_append_printf(written, ", %s, %s", PLOT_FILES[PLOT_SVG], PLOT_FILES[PLOT_PNG]);
    }
    if (report &&
        !write_report(folder, report, svg, script_of ? NO_GNUPLOT : "There is nothing to plot.", error)) {
        return false;
    }
    g_ptr_array_add(notes, g_strdup_printf("Wrote to %s: %s%s", folder, written->str,
                                           report ? ", " REPORT_FILE ", " COMMENT_FILE : ""));
    if (!can_plot) {
        g_ptr_array_add(notes, g_strdup(NO_GNUPLOT));
    }
    return true;
}

static char *timeline_script(const void *plot, PlotFormat format)
{
    return plot_script(plot, format);
}

bool result_files_write(const char *folder, const Result *result, const char *command, GPtrArray *notes,
                        GError **error)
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
    g_auto(Report) report = {.name = "run", .command = command, .lead_sections = 2, .result = result};
    Screen screen = report_screen(&report);
    run_screen_draw(&screen, result);
    return data_files_write(folder, files, G_N_ELEMENTS(files), timeline_script, plot, &report, notes, error);
}

bool comparison_files_write(const char *folder, const Comparison *comparison, const char *command,
                            GPtrArray *notes, GError **error)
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
    g_auto(Report) report = {.name = "compare",
                             .command = command,
                             .lead_sections = 3,
                             .result = comparison_at(comparison, 0)->example,
                             .result_caption = "Of the baseline, on the first seed."};
    Screen screen = report_screen(&report);
    compare_screen_draw(&screen, comparison);
    return data_files_write(folder, files, G_N_ELEMENTS(files), timeline_script, plot, &report, notes, error);
}
