/* Locust's _stats_history.csv. */
#include "sim/input/trace/formats.h"
#include "sim/input/trace/long_csv.h"

/* Requests/s lags and is smoothed, so the running total is read. */
bool locust_csv_read(CsvTable *table)
{
    g_auto(Found) found = found_new();
    const size_t type = csv_table_find(table, "Type"), name = csv_table_find(table, "Name"),
                 total = csv_table_find(table, "Total Request Count");
    table->time_index = csv_table_find(table, "Timestamp");
    if (table->time_index == NO_COLUMN || total == NO_COLUMN) {
        return csv_table_fail(table,
                              "this is Locust's summary; expected its _stats_history.csv, with Timestamp and "
                              "Total Request Count");
    }
    table->last_of_a_time_wins = true; /* times are cut to whole seconds, so one can come twice */
    const char *wanted = table->options->column ? table->options->column : "Aggregated";
    while (csv_rows_next(table->rows, table->error)) {
        g_autofree char *series =
            g_strchug(g_strjoin(" ", csv_table_cell(table, type), csv_table_cell(table, name), NULL));
        GArray *samples = long_csv_find_series(table, &found, series, csv_table_cell(table, name), wanted);
        if (!long_csv_read_sample(table, total, samples)) {
            return false;
        }
    }
    g_array_set_size(table->doubts, 0); /* Locust writes no thousands separators */
    table->set->values = table->set->values == TRACE_VALUES_UNSAID ? TRACE_COUNTER : table->set->values;
    g_string_append(
        table->set->remarks,
        "; this is Locust's Total Request Count, which is under the demand wherever the service was slow");
    return long_csv_check_picked(table, &found);
}
