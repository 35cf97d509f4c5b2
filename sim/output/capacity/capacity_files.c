#include "sim/output/capacity/capacity_output.h"
#include "sim/output/common/result_folder.h"

bool capacity_files_write(const char *folder, const CapacityStudy *study, const char *command,
                          GPtrArray *notes, GError **error)
{
    g_auto(ResultFiles) files = {.kind = RESULT_CAPACITY,
                                 .partial = study->end == CAPACITY_INTERRUPTED,
                                 .report = {.name = "capacity", .command = command}};
    json_append(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), json_of_capacity(study));
    Screen page = report_screen(&files.report);
    capacity_screen_draw(&page, study);
    return result_folder_write(folder, &files, notes, error);
}
