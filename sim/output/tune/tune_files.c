#include "sim/output/common/candidates_csv.h"
#include "sim/output/common/result_folder.h"
#include "sim/output/tune/patch_text.h"
#include "sim/output/tune/tune_output.h"
#include "sim/output/tune/tune_plot.h"

static void add_patches(ResultFiles *files, const Patch *patch)
{
    for (size_t i = 0; i < MAX(patch->objects->len, 1); i++) {
        g_autofree char *name = patch_file_name(i);
        GString *text = result_files_add(files, name, g_string_new(NULL));
        if (patch->objects->len > 1) {
            g_string_printf(text, "# This is patch %zu of %u; the answer needs them all.\n", i + 1,
                            patch->objects->len);
        }
        if (patch->objects->len == 0) {
            g_string_append(text, PATCH_NO_CHANGES "{}\n");
        } else {
            patch_append_object(text, patch->objects->pdata[i]);
        }
    }
}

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
        add_patches(&files, patch);
    }
    json_append(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), json_of_tuning(tuning, patch));
    csv_append_candidates(result_files_add(&files, CANDIDATES_FILE, g_string_new(NULL)), tuning->candidates);
    Screen screen = report_screen(&files.report);
    tune_screen_draw(&screen, tuning, patch, ".");
    return result_folder_write(folder, &files, notes, error);
}
