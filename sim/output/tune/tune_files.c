#include "sim/output/common/candidates_csv.h"
#include "sim/output/common/result_folder.h"
#include "sim/output/compare/compare_output.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/tune/tune_output.h"
#include "sim/output/tune/tune_plot.h"
#include "sim/output/tune/tune_text.h"

static char *script_of(const void *tuning, PlotFormat format)
{
    return tune_plot_script(tuning, format);
}

/* NULL unless there are two runs to draw. */
static Plot *plot_of_change(const Tuning *tuning)
{
    if (tuning->partial || !tune_changes_something(tuning) ||
        !tuning->baseline->example->workloads[0].timeline) {
        return NULL;
    }
    g_autoptr(GPtrArray) both = g_ptr_array_new();
    g_ptr_array_add(both, tuning->baseline);
    g_ptr_array_add(both, (Candidate *)tuning_chosen(tuning));
    Plot *plot = plot_of_comparison(&(Comparison){.candidates = both, .policy_count = 1}, NULL);
    g_array_index(plot->key, Series, 0).label = "today";
    g_array_index(plot->key, Series, 1).label = tuning->best ? "tuned" : "nearest miss";
    return plot;
}

bool tune_files_write(const char *folder, const Tuning *tuning, const Patch *patch, const char *command,
                      GPtrArray *notes, GError **error)
{
    g_autoptr(Plot) change = plot_of_change(tuning);
    g_auto(ResultFiles) files = {
        .kind = RESULT_TUNE,
        .partial = tuning->partial,
        .script_of = script_of,
        .plotted = tuning,
        .report = {.name = "tune",
                   .command = command,
                   .timelines = change,
                   .before =
                       !tuning->partial && tune_changes_something(tuning) ? tuning->baseline->example : NULL,
                   .before_caption = "Of today's settings, on one seed.",
                   .result = tuning->partial ? NULL : tuning_chosen(tuning)->example,
                   .result_caption = tuning->best ? "Of the chosen settings, on one seed."
                                                  : "Of the nearest miss, on one seed."}};
    if (patch) {
        patch_files_add(&files, patch);
    }
    json_append(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), json_of_tuning(tuning, patch));
    csv_append_candidates(result_files_add(&files, CANDIDATES_FILE, g_string_new(NULL)), tuning->candidates);
    Screen screen = report_screen(&files.report);
    tune_screen_draw(&screen, tuning, patch, ".");
    return result_folder_write(folder, &files, notes, error);
}
