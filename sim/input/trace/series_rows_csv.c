/* Grafana's "series as rows". */
#include "sim/input/trace/column_name.h"
#include "sim/input/trace/formats.h"
#include "sim/input/trace/long_csv.h"

bool series_rows_read(CsvTable *table)
{
    g_auto(Found) found = found_new();
    const size_t series = csv_table_find(table, "Series"), value = csv_table_find(table, "Value");
    table->time_index = csv_table_find(table, "Time");
    while (csv_rows_next(table->rows, table->error)) {
        const char *name = csv_table_cell(table, series);
        if (!long_csv_read_sample(table, value,
                                  long_csv_find_series(table, &found, name, name, table->options->column))) {
            return false;
        }
    }
    if (!long_csv_check_picked(table, &found)) {
        return false;
    }
    for (guint i = 0; table->set->series->len > 1 && i < found.choices->len; i++) {
        const char *name = found.choices->pdata[i];
        const ColumnName meaning = column_name_read(name);
        if (meaning.is_other || meaning.is_load || g_ascii_strcasecmp(name, "total") == 0) {
            return long_csv_fail_to_sum(table, name);
        }
    }
    return long_csv_decide_values(table, &found);
}
