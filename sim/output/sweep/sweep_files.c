#include "sim/output/common/result_folder.h"
#include "sim/output/sweep/sweep_output.h"
#include "sim/output/sweep/sweep_plot.h"
#include "sim/output/sweep/sweep_text.h"

static char *script_of(const void *sweep, PlotFormat format)
{
    return sweep_plot_script(sweep, format);
}

bool sweep_files_write(const char *folder, const Sweep *sweep, GPtrArray *notes, GError **error)
{
    g_auto(ResultFiles) files = {.kind = RESULT_SWEEP,
                                 .partial = sweep->partial,
                                 .script_of = sweep_best(sweep) ? script_of : NULL,
                                 .plotted = sweep};
    json_append_sweep(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), sweep);
    csv_append_sweep(result_files_add(&files, CANDIDATES_FILE, g_string_new(NULL)), sweep);
    return result_folder_write(folder, &files, notes, error);
}
