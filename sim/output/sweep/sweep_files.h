/* A sweep as JSON and as a folder of files. The names of fields are part of the public interface. */
#pragma once

#include "sim/study/sweep/sweep.h"

/* A line for each combination, so that a million of them never stand in memory as a tree. */
void json_append_sweep(GString *text, const Sweep *sweep);

/* Appends to `notes` a line that says what it wrote, and one if gnuplot is missing. */
bool sweep_files_write(const char *folder, const Sweep *sweep, GPtrArray *notes, GError **error);
