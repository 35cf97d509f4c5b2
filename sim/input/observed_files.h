/* Measurements from files in any format that a trace may have, aligned by their times. */
#pragma once

#include "sim/spec/observed.h"

/* `sources`, which ends with NULL, are the values of --observed: FILE for a table whose columns are named as
 * the series are, SERIES=FILE for the export of one series, or SERIES=FILE#COLUMN for one column of it.
 * NULL on failure. */
Observed *observed_read(char *const *sources, GError **error);
