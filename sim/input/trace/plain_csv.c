#include <string.h>

#include "sim/input/trace/column_name.h"
#include "sim/input/trace/formats.h"

typedef struct {
    size_t index;
    GArray *samples;
} Column;

/* Names the columns, and tells whether the row is a header. */
static bool read_header(CsvTable *table)
{
    const bool is_header = !csv_table_is_time(table->names[0]);
    for (size_t i = table->width; i-- > 0;) {
        if (!is_header && *table->names[i]) {
            g_free(table->names[i]);
            table->names[i] = g_strdup_printf("column %zu", i + 1);
        }
        const ColumnName name = column_name_read(table->names[i]);
        if (name.is_time) {
            table->time_index = i;
            table->time_unit_s = name.time_unit_s;
        }
    }
    if (csv_table_find(table, "date") == table->time_index) {
        table->clock_index = csv_table_find(table, "time");
    }
    return is_header;
}

static bool is_candidate(const CsvTable *table, size_t index)
{
    return index != table->time_index && index != table->clock_index && *table->names[index];
}

static void add_column(CsvTable *table, GArray *columns, size_t index)
{
    const Column column = {index, series_set_add(table->set, table->names[index])};
    g_array_append_val(columns, column);
}

static bool pick_column(CsvTable *table, GArray *columns)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < table->width; i++) {
        if (is_candidate(table, i)) {
            g_ptr_array_add(names, table->names[i]);
            if (strcmp(table->names[i], table->options->column) == 0) {
                add_column(table, columns, i);
            }
        }
    }
    return columns->len > 0 || csv_table_fail_column(table, names);
}

/* The one column that is named as the load; else all, if they can be series of one thing. */
static bool choose_columns(CsvTable *table, GArray *columns)
{
    size_t candidates = 0, loads = 0, load_index = 0;
    const char *odd_column = NULL;
    for (size_t i = 0; i < table->width; i++) {
        if (is_candidate(table, i)) {
            const ColumnName name = column_name_read(table->names[i]);
            candidates++;
            loads += name.is_load;
            load_index = name.is_load ? i : load_index;
            const bool is_total = g_ascii_strcasecmp(table->names[i], "total") == 0;
            odd_column =
                name.is_other || name.is_time || name.is_load || is_total ? table->names[i] : odd_column;
        }
    }
    if (loads == 1) {
        add_column(table, columns, load_index);
        g_string_append(table->set->remarks, candidates > 1 ? "; the other columns are left out" : "");
        return true;
    }
    if (candidates == 0) {
        origin_fail(table->error, csv_rows_origin(table->rows), "found no named column beside the times");
        return false;
    }
    if (candidates > 1 && odd_column) {
        origin_fail(table->error, csv_rows_origin(table->rows),
                    "cannot tell which column is the load, and \"%s\" does not belong in a sum; pick one "
                    "with %s",
                    odd_column, table->options->column_option);
        return false;
    }
    for (size_t i = 0; i < table->width; i++) {
        if (is_candidate(table, i)) {
            add_column(table, columns, i);
        }
    }
    return true;
}

static bool read_row(CsvTable *table, const GArray *columns)
{
    double at_s;
    bool read = csv_table_time(table, &at_s);
    for (guint i = 0; read && i < columns->len; i++) {
        const Column *column = &g_array_index(columns, Column, i);
        read = csv_table_value(table, column->index, column->samples, at_s);
    }
    return read;
}

bool plain_csv_read(CsvTable *table)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    const bool has_header = read_header(table);
    if (!(table->options->column ? pick_column : choose_columns)(table, columns)) {
        return false;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < columns->len; i++) {
        g_ptr_array_add(names, table->names[g_array_index(columns, Column, i).index]);
    }
    bool read = csv_table_decide_values(table, names) && (has_header || read_row(table, columns));
    while (read && csv_rows_next(table->rows, table->error)) {
        read = read_row(table, columns);
    }
    return read;
}
