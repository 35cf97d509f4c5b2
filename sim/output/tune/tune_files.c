#include "sim/output/formats/folder.h"
#include "sim/output/formats/yaml_out.h"
#include "sim/output/run/csv_out.h"
#include "sim/output/run/json_out.h"
#include "sim/output/run/result_files.h"
#include "sim/output/tune/tune_output.h"
#include "sim/output/tune/tune_plot.h"
#include "sim/output/tune/tune_words.h"

/* Applying an earlier answer's patch beside this one's would give settings that were never tried. */
static bool remove_patches(const char *folder, GError **error)
{
    for (size_t i = 0;; i++) {
        g_autofree char *name = tune_patch_file(i);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (i > 0 && !g_file_test(path, G_FILE_TEST_EXISTS)) {
            return true;
        }
        if (!folder_remove(folder, name, error)) {
            return false;
        }
    }
}

static GString *patch_text(const Patch *patch, size_t index)
{
    if (patch->objects->len == 0) {
        return g_string_new("# No manifest changes.\n{}\n");
    }
    const ObjectPatch *object = patch->objects->pdata[index];
    g_autofree char *yaml = yaml_block(object->changes);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "# For `kubectl patch --type merge`, on %s alone.\n", object->label);
    if (patch->objects->len > 1) {
        g_string_append_printf(text, "# It is patch %zu of %u; the answer needs them all.\n", index + 1,
                               patch->objects->len);
    }
    return g_string_append(text, yaml);
}

static void data_file_clear(void *data)
{
    DataFile *file = data;
    g_free((char *)file->name);
    g_string_free(file->contents, TRUE);
}

static char *script_of(const void *tuning, PlotFormat format)
{
    return tune_plot_script(tuning, format);
}

bool tune_files_write(const char *folder, const Tuning *tuning, const Patch *patch, const char *command,
                      GPtrArray *notes, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(DataFile));
    g_array_set_clear_func(files, data_file_clear);
    for (size_t i = 0; patch && i < MAX(patch->objects->len, 1); i++) {
        g_array_append_val(files, ((DataFile){tune_patch_file(i), patch_text(patch, i)}));
    }
    const DataFile summary = {g_strdup("summary.json"), g_string_new(NULL)};
    const DataFile table = {g_strdup("candidates.csv"), g_string_new(NULL)};
    json_append(summary.contents, json_of_tuning(tuning, patch));
    csv_append_candidates(table.contents, tuning->candidates);
    g_array_append_val(files, summary);
    g_array_append_val(files, table);
    g_auto(Report) report = {.name = "tune",
                             .command = command,
                             .lead_sections = 2,
                             .result = tuning_chosen(tuning)->example,
                             .result_caption = tuning->best ? "Of the chosen settings, on one seed."
                                                            : "Of the nearest miss, on one seed."};
    Screen screen = report_screen(&report);
    tune_screen_draw(&screen, tuning, patch, ".");
    return remove_patches(folder, error) &&
           data_files_write(folder, (const DataFile *)(void *)files->data, files->len, script_of, tuning,
                            &report, notes, error);
}
