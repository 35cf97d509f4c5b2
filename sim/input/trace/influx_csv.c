/* InfluxDB's annotated CSV, in which each table may bring its own header. */
#include <string.h>

#include "sim/input/trace/formats.h"
#include "sim/input/trace/long_csv.h"

static char *influx_series_name(const CsvTable *table, const char *measure)
{
    GString *name = g_string_new(measure);
    for (size_t i = 0; i < table->width; i++) {
        const char *key = table->names[i];
        if (*key && *key != '_' && strcmp(key, "table") != 0 && *csv_table_cell(table, i)) {
            g_string_append_printf(name, " %s=%s", key, csv_table_cell(table, i));
        }
    }
    return g_string_free(name, FALSE);
}

bool influx_csv_read(CsvTable *table)
{
    g_auto(Found) found = found_new();
    while (csv_rows_next(table->rows, table->error)) {
        const char *const *cells = csv_rows_cells(table->rows);
        if (g_strv_contains(cells, "_time") && g_strv_contains(cells, "_value")) {
            csv_table_take_header(table);
            continue;
        }
        table->time_index = csv_table_find(table, "_time");
        const char *measurement = csv_table_cell(table, csv_table_find(table, "_measurement")),
                   *field = csv_table_cell(table, csv_table_find(table, "_field"));
        g_autofree char *measure = g_strconcat(measurement, *measurement && *field ? "." : "",
                                               *measurement || *field ? field : "_value", NULL);
        g_autofree char *name = influx_series_name(table, measure);
        if (!long_csv_read_sample(
                table, csv_table_find(table, "_value"),
                long_csv_find_series(table, &found, name, measure, table->options->column))) {
            return false;
        }
    }
    if (!long_csv_check_picked(table, &found)) {
        return false;
    }
    if (!table->options->column && found.choices->len > 1) {
        return long_csv_fail_to_sum(table, found.choices->pdata[1]);
    }
    if (table->options->values == TRACE_VALUES_UNSAID && series_set_is_all_ones(table->set)) {
        return csv_table_fail(
            table,
            "every value is 1, as in the raw points or the mean of a metric with one point for each request; "
            "export it with aggregateWindow(fn: sum), or say what it holds with --load-values");
    }
    return long_csv_decide_values(table, &found);
}
