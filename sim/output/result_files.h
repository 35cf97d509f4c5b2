/* The files that --out asks for. The results must have their findings, events and timelines. The data is
 * written before the plots, so it is there even if they fail. */
#pragma once

#include "sim/study/compare.h"

/* Each appends to `notes` a line that says what it wrote, and one if gnuplot is missing. */
bool result_files_write(const char *folder, const Result *result, GPtrArray *notes, GError **error);
bool comparison_files_write(const char *folder, const Comparison *comparison, GPtrArray *notes,
                            GError **error);
