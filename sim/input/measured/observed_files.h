/* Measurements from files in any format that a trace may have, aligned by their times. */
#pragma once

#include "sim/input/document/opened_files.h"
#include "sim/input/trace/options.h"
#include "sim/spec/observed.h"

/* `sources`, which ends with NULL, are the values of --observed: FILE for a table whose columns are named as
 * the series are, SERIES=FILE for the export of one series, or SERIES=FILE#COLUMN for one column of it.
 * `flags` say how to read the load; the order of dates holds for all files. NULL on failure. */
Observed *observed_read(char *const *sources, const TraceFlags *flags, OpenedFiles *opened, GError **error);
