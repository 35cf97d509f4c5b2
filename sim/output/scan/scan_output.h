/* All that `scan` prints and writes: a table of all workloads, and a page and a folder for each. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/screen.h"
#include "sim/study/scan/scan.h"

/* `folder` is where the files are, or NULL if none were written. */
void scan_screen_draw(Screen *screen, const Scan *scan, const char *folder);

/* One workload in full. `folder` is its own. */
void scan_page_draw(Screen *screen, const ScanWorkload *workload, const char *folder);

/* With `only`, the document has no other workload. */
json_t *json_of_scan(const Scan *scan, const ScanWorkload *only);

/* Before the work. Fails if a file of the user's, or one of `inputs`, is in the way of a workload's. */
bool scan_files_prepare(const char *folder, const Documents *documents, const char *const *inputs,
                        GError **error);

/* As result_folder_write(), for each workload's folder and then for the whole. An earlier folder stays whole
 * if it has a model or measurements and this scan has none; `notes` and the workload's own then say so. */
bool scan_files_write(const char *folder, Scan *scan, const char *command, GPtrArray *notes, GError **error);
