/* All that `sweep` and `merge` print and write. The names of fields and columns are part of the public
 * interface. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/study/sweep/sweep.h"

/* The verdict, a table, what was skipped and what was assumed. */
void sweep_screen_draw(Screen *screen, const Sweep *sweep);

/* A line for each combination, so that a million of them never stand in memory as a tree. */
void json_append_sweep(GString *text, const Sweep *sweep);

/* A column for each setting, and one that says why a row was skipped. */
void csv_append_sweep(GString *text, const Sweep *sweep);

/* As result_folder_write(). */
bool sweep_files_write(const char *folder, const Sweep *sweep, GPtrArray *notes, GError **error);
