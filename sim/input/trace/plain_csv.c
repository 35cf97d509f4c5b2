#include <string.h>

#include "sim/input/trace/cell_date.h"
#include "sim/input/trace/cell_number.h"
#include "sim/input/trace/column_name.h"
#include "sim/input/trace/formats.h"

typedef struct {
    size_t index;
    GArray *samples;
} Column;

/* A first row that begins with a time is no header, and a cell that is empty in it has no column. */
static void number_columns(CsvTable *table)
{
    csv_table_number_columns(table);
    for (size_t i = 0; i < table->width; i++) {
        if (!*csv_table_cell(table, i)) {
            csv_table_rename(table, i, "");
        }
    }
}

static size_t find_named_time(const CsvTable *table)
{
    for (size_t i = 0; i < table->width; i++) {
        if (column_name_read(table->names[i]).is_time) {
            return i;
        }
    }
    return NO_COLUMN;
}

/* The first cell of the current row that holds a date; else the first. */
static size_t find_date(const CsvTable *table)
{
    for (size_t i = 0; i < table->width; i++) {
        CellNumber number;
        const char *cell = csv_table_cell(table, i);
        Timestamp time;
        if (cell_number_parse(cell, &number) ? i == 0 && cell_time_from_unix(number.value, &time)
                                             : csv_table_is_time(cell)) {
            return i;
        }
    }
    return 0;
}

/* At the first row under the header. False if its name does not say that the column holds times. */
static bool choose_times(CsvTable *table)
{
    const size_t named = find_named_time(table);
    table->time_index = named == NO_COLUMN ? find_date(table) : named;
    const double unit_s = column_name_read(table->names[table->time_index]).time_unit_s;
    table->time_unit_s = unit_s > 0 ? unit_s : 1;
    if (csv_table_find(table, "date") == table->time_index) {
        table->clock_index = csv_table_find(table, "time");
    }
    return named != NO_COLUMN || unit_s > 0;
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
        origin_fail(table->error, table->header, "found no named column beside the times");
        return false;
    }
    if (candidates > 1 && odd_column) {
        origin_fail(table->error, table->header,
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
    const ColumnName odd = column_name_read(odd_column ? odd_column : "");
    if (odd_column && odd.is_other && odd.values == TRACE_VALUES_UNSAID &&
        table->set->values == TRACE_VALUES_UNSAID && !table->options->bare_unit && !strchr(odd_column, '{')) {
        origin_fail(table->error, table->header,
                    "by its name \"%s\" is not a load; if it is, pick it with %s", odd_column,
                    table->options->column_option);
        return false;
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

/* Whether its times, or else its values, count the rows from 0 or 1. */
static bool numbers_the_rows(const GArray *samples, bool times)
{
    double first = 0;
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        const double number = times ? sample->at_s : sample->value;
        first = i == 0 ? number : first;
        if (number != first + i) {
            return false;
        }
    }
    return samples->len > 2 && (first == 0 || first == 1);
}

static bool check_row_numbers(const CsvTable *table, bool knows_times)
{
    const SeriesSet *set = table->set;
    for (guint i = 0; i < set->series->len; i++) {
        const Series *series = series_set_at(set, i);
        if (!knows_times && numbers_the_rows(series->samples, true)) {
            origin_fail(table->error, table->header,
                        "the first column only numbers the rows, and no other is named as the time; name the "
                        "column of times \"time\", or by its unit, such as \"minute\"");
            return false;
        }
        if (set->series->len > 1 && numbers_the_rows(series->samples, false)) {
            origin_fail(table->error, table->header,
                        "\"%s\" only numbers the rows, and does not belong in a sum; pick the load with %s",
                        series->name, table->options->column_option);
            return false;
        }
    }
    return true;
}

bool plain_csv_read(CsvTable *table)
{
    bool has_row = true, knows_times = true;
    if (csv_table_is_time(table->names[0])) {
        number_columns(table);
    } else {
        has_row = csv_rows_next(table->rows, table->error);
        if (*table->error) {
            return false;
        }
        knows_times = choose_times(table);
    }
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    if (!(table->options->column ? pick_column : choose_columns)(table, columns)) {
        return false;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < columns->len; i++) {
        g_ptr_array_add(names, table->names[g_array_index(columns, Column, i).index]);
    }
    bool read = csv_table_decide_values(table, names);
    while (read && has_row) {
        read = read_row(table, columns);
        has_row = read && csv_rows_next(table->rows, table->error);
    }
    return read && !*table->error && check_row_numbers(table, knows_times);
}
