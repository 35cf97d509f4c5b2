/* Exports with one value in each row, whose other cells say which series it belongs to. */
#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/trace/column_name.h"
#include "sim/input/trace/formats.h"

typedef struct {
    GHashTable *samples; /* by the series' name; the set owns them */
    GPtrArray *choices;  /* what the column option can pick */
} Found;

static Found found_new(void)
{
    return (Found){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   g_ptr_array_new_with_free_func(g_free)};
}

static void found_clear(Found *found)
{
    g_hash_table_unref(found->samples);
    g_ptr_array_unref(found->choices);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Found, found_clear)

/* The samples of the series `name`; NULL if `choice` is not what is `wanted`, which is NULL for all. */
static GArray *find_series(CsvTable *table, Found *found, const char *name, const char *choice,
                           const char *wanted)
{
    void *samples = NULL;
    if (!g_hash_table_lookup_extended(found->samples, name, NULL, &samples)) {
        samples = !wanted || strcmp(choice, wanted) == 0 ? series_set_add(table->set, name) : NULL;
        g_hash_table_insert(found->samples, g_strdup(name), samples);
        if (!g_ptr_array_find_with_equal_func(found->choices, choice, g_str_equal, NULL)) {
            g_ptr_array_add(found->choices, g_strdup(choice));
        }
    }
    return samples;
}

static bool read_sample(CsvTable *table, size_t index, GArray *samples)
{
    double at_s;
    return !samples || (csv_table_time(table, &at_s) && csv_table_value(table, index, samples, at_s));
}

static bool check_picked(const CsvTable *table, const Found *found)
{
    return !*table->error && (!table->options->column || table->set->series->len > 0 ||
                              csv_table_fail_column(table, found->choices));
}

static bool decide_values(CsvTable *table, const Found *found)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    g_ptr_array_add(picked, (char *)table->options->column);
    return csv_table_decide_values(table, table->options->column ? picked : found->choices);
}

static bool fail_to_sum(const CsvTable *table, const char *misfit)
{
    return csv_table_fail(
        table, "cannot tell which series is the load, and \"%s\" does not belong in a sum; pick one with %s",
        misfit, table->options->column_option);
}

bool series_rows_read(CsvTable *table)
{
    g_auto(Found) found = found_new();
    const size_t series = csv_table_find(table, "Series"), value = csv_table_find(table, "Value");
    table->time_index = csv_table_find(table, "Time");
    while (csv_rows_next(table->rows, table->error)) {
        const char *name = csv_table_cell(table, series);
        if (!read_sample(table, value, find_series(table, &found, name, name, table->options->column))) {
            return false;
        }
    }
    if (!check_picked(table, &found)) {
        return false;
    }
    for (guint i = 0; table->set->series->len > 1 && i < found.choices->len; i++) {
        const char *name = found.choices->pdata[i];
        const ColumnName meaning = column_name_read(name);
        if (meaning.is_other || meaning.is_load || g_ascii_strcasecmp(name, "total") == 0) {
            return fail_to_sum(table, name);
        }
    }
    return decide_values(table, &found);
}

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
        GArray *samples = find_series(table, &found, series, csv_table_cell(table, name), wanted);
        if (!read_sample(table, total, samples)) {
            return false;
        }
    }
    g_array_set_size(table->doubts, 0); /* Locust writes no thousands separators */
    table->set->values = table->set->values == TRACE_VALUES_UNSAID ? TRACE_COUNTER : table->set->values;
    g_string_append(
        table->set->remarks,
        "; this is Locust's Total Request Count, which is under the demand wherever the service was slow");
    return check_picked(table, &found);
}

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
        if (!read_sample(table, csv_table_find(table, "_value"),
                         find_series(table, &found, name, measure, table->options->column))) {
            return false;
        }
    }
    if (!check_picked(table, &found)) {
        return false;
    }
    if (!table->options->column && found.choices->len > 1) {
        return fail_to_sum(table, found.choices->pdata[1]);
    }
    if (table->options->values == TRACE_VALUES_UNSAID && series_set_is_all_ones(table->set)) {
        return csv_table_fail(
            table,
            "every value is 1, as in the raw points or the mean of a metric with one point for each request; "
            "export it with aggregateWindow(fn: sum), or say what it holds with --load-values");
    }
    return decide_values(table, &found);
}
