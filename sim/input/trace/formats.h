/* The formats in which traffic is exported, each known by its first row. */
#pragma once

#include "sim/input/trace/csv_rows.h"
#include "sim/input/trace/series.h"

/* Reads the file with the reader of its format. */
bool trace_format_read(const TraceOptions *options, SeriesSet *set, GError **error);

/* The readers. `rows` stands at the first row; `set->values` is already what the options say. */

/* A column of times, and one or more of values. */
bool plain_csv_read(CsvRows *rows, const TraceOptions *options, SeriesSet *set, GError **error);
