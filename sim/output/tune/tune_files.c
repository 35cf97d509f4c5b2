#include "sim/output/common/candidates_csv.h"
#include "sim/output/common/result_folder.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/tune/tune_output.h"
#include "sim/output/tune/tune_plot.h"

static char *script_of(const void *tuning, PlotFormat format)
{
    return tune_plot_script(tuning, format);
}

bool tune_files_write(const char *folder, const Tuning *tuning, const Patch *patch, const char *command,
                      GPtrArray *notes, GError **error)
{
    g_auto(ResultFiles)
        files = {.kind = RESULT_TUNE,
                 .partial = tuning->partial,
                 .script_of = script_of,
                 .plotted = tuning,
                 .report = {.name = "tune",
                            .command = command,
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
