#include "sim/output/common/candidates_csv.h"
#include "sim/output/common/result_folder.h"
#include "sim/output/compare/compare_output.h"
#include "sim/output/run/run_output.h"

static char *script_of(const void *plot, PlotFormat format)
{
    return plot_script(plot, format);
}

bool compare_files_write(const char *folder, const Comparison *comparison, const char *command,
                         GPtrArray *notes, GError **error)
{
    g_autoptr(Plot) plot = plot_of_comparison(comparison, compare_headline(comparison));
    g_auto(ResultFiles) files = {.kind = RESULT_COMPARE,
                                 .script_of = script_of,
                                 .plotted = plot,
                                 .report = {.name = "compare",
                                            .command = command,
                                            .timelines = plot,
                                            .picture_repeats = true,
                                            .result = comparison_at(comparison, 0)->example,
                                            .result_caption = "Of the baseline, on the first seed."}};
    json_append(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), json_of_comparison(comparison));
    csv_append_candidates(result_files_add(&files, CANDIDATES_FILE, g_string_new(NULL)),
                          comparison->candidates);
    GString *timeline = result_files_add(&files, TIMELINE_FILE, g_string_new(NULL));
    GString *events = result_files_add(&files, EVENTS_FILE, g_string_new(NULL));
    GString *dependencies = NULL;
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        csv_append_timeline(timeline, candidate->example, candidate->name);
        json_append_events(events, candidate->example, candidate->name);
        if (candidate->example->dependency_count > 0) {
            dependencies =
                dependencies ? dependencies : result_files_add(&files, DEPENDENCIES_FILE, g_string_new(NULL));
            csv_append_dependency_timeline(dependencies, candidate->example, candidate->name);
        }
    }
    Screen screen = report_screen(&files.report);
    compare_screen_draw(&screen, comparison);
    return result_folder_write(folder, &files, notes, error);
}
