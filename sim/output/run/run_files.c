#include "sim/output/common/result_folder.h"
#include "sim/output/run/run_output.h"

static char *script_of(const void *plot, PlotFormat format)
{
    return plot_script(plot, format);
}

bool run_files_write(const char *folder, const Result *result, const char *command, GPtrArray *notes,
                     GError **error)
{
    g_autoptr(Plot) plot = plot_of_result(result);
    g_auto(ResultFiles) files = {
        .kind = RESULT_RUN,
        .script_of = script_of,
        .plotted = plot,
        .report = {
            .name = "run", .command = command, .timelines = plot, .picture_repeats = true, .result = result}};
    json_append(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), json_of_result(result));
    csv_append_timeline(result_files_add(&files, TIMELINE_FILE, g_string_new(NULL)), result, NULL);
    if (result->dependency_count > 0) {
        csv_append_dependency_timeline(result_files_add(&files, DEPENDENCIES_FILE, g_string_new(NULL)),
                                       result, NULL);
    }
    json_append_events(result_files_add(&files, EVENTS_FILE, g_string_new(NULL)), result, NULL);
    Screen screen = report_screen(&files.report);
    run_screen_draw(&screen, result);
    return result_folder_write(folder, &files, notes, error);
}
