/* The formats in which traffic is exported, each known by its content. */
#pragma once

#include "sim/input/trace/csv_table.h"

/* Reads the file with the reader of its format, and sorts the set. */
bool trace_format_read(const TraceOptions *options, SeriesSet *set, GError **error);

/* The readers. `set->values` is already what the options say. */

/* A column of times, and one or more of values. */
bool plain_csv_read(CsvTable *table);
/* Grafana's "series as rows". */
bool series_rows_read(CsvTable *table);
bool locust_csv_read(CsvTable *table);
bool influx_csv_read(CsvTable *table);
bool k6_csv_read(CsvTable *table);
bool google_csv_read(CsvTable *table);
bool datadog_csv_read(CsvTable *table);

/* Those whose first row may be no header. */
bool jmeter_csv_is(const CsvTable *table);
bool jmeter_csv_read(CsvTable *table);
bool vegeta_csv_is(const CsvTable *table);
bool vegeta_csv_read(CsvTable *table);
