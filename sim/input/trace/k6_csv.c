/* k6 writes a row for each request and metric. */
#include <string.h>

#include "sim/input/trace/formats.h"
#include "sim/input/trace/request_counts.h"

bool k6_csv_read(CsvTable *table)
{
    const char *wanted = table->options->column ? table->options->column : "http_reqs";
    const size_t metric = csv_table_find(table, "metric_name"), value = csv_table_find(table, "metric_value");
    table->time_index = csv_table_find(table, "timestamp");
    g_auto(RequestCounts) counts = request_counts_new();
    g_autoptr(GArray) row = g_array_new(FALSE, FALSE, sizeof(Sample));
    bool dropped = false;
    while (csv_rows_next(table->rows, table->error)) {
        dropped |= strcmp(csv_table_cell(table, metric), "dropped_iterations") == 0;
        if (strcmp(csv_table_cell(table, metric), wanted) != 0) {
            continue;
        }
        double at_s;
        g_array_set_size(row, 0);
        if (!csv_table_time(table, &at_s) || !csv_table_value(table, value, row, at_s) ||
            (row->len > 0 && !request_counts_add(&counts, at_s, g_array_index(row, Sample, 0).value,
                                                 csv_rows_origin(table->rows), table->error))) {
            return false;
        }
        g_array_set_size(table->doubts, 0); /* k6 writes no thousands separators */
    }
    if (!*table->error && counts.rows == 0) {
        return csv_table_fail(
            table, "this k6 output has no \"%s\" rows; name the metric that counts requests with %s", wanted,
            table->options->column_option);
    }
    g_string_append(table->set->remarks, "; k6 stamps a request when it ends");
    g_string_append(table->set->remarks,
                    dropped ? "; its dropped iterations were never sent, and are left out" : "");
    return !*table->error && request_counts_finish(&counts, wanted, table->options, table->set, table->error);
}
