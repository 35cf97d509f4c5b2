/* k6 writes a row for each request. They are summed by the second as they stream past. */
#include <string.h>

#include "sim/input/trace/formats.h"
#include "sim/spec/limits.h"

/* `seconds` has a sample for each second from the first to the last. Rows are only roughly in order. */
static bool add_to_second(const CsvTable *table, GArray *seconds, const Sample *row)
{
    const double at_s = floor(row->at_s);
    const double first_s = seconds->len > 0 ? g_array_index(seconds, Sample, 0).at_s : at_s;
    if (fmax(first_s + seconds->len, at_s) - fmin(first_s, at_s) > LIMIT_TRACE_VALUES) {
        origin_fail(table->error, csv_rows_origin(table->rows),
                    "the time is over %d million seconds from that of another row",
                    LIMIT_TRACE_VALUES / 1000000);
        return false;
    }
    if (table->options->gaps == TRACE_GAPS_UNSAID &&
        fmax(first_s - at_s, at_s - first_s - seconds->len) > STRAY_GAP_S) {
        origin_fail(
            table->error, csv_rows_origin(table->rows),
            "the time is over %.0f hours from that of any row above; expected one test, or --load-gaps zero",
            STRAY_GAP_S / time_to_s(HOUR_MS));
        return false;
    }
    if (at_s < first_s) {
        const guint count = (guint)(first_s - at_s);
        g_autofree Sample *earlier = g_new(Sample, count);
        for (guint i = 0; i < count; i++) {
            earlier[i] = (Sample){at_s + i, 0, row->line};
        }
        g_array_prepend_vals(seconds, earlier, count);
    }
    const double start_s = fmin(first_s, at_s);
    const guint index = (guint)(at_s - start_s);
    while (seconds->len <= index) {
        const Sample empty = {start_s + seconds->len, 0, row->line};
        g_array_append_val(seconds, empty);
    }
    g_array_index(seconds, Sample, index).value += row->value;
    return true;
}

bool k6_csv_read(CsvTable *table)
{
    const char *wanted = table->options->column ? table->options->column : "http_reqs";
    const size_t metric = csv_table_find(table, "metric_name"), value = csv_table_find(table, "metric_value");
    table->time_index = csv_table_find(table, "timestamp");
    GArray *seconds = series_set_add(table->set, wanted);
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
            (row->len > 0 && !add_to_second(table, seconds, &g_array_index(row, Sample, 0)))) {
            return false;
        }
        g_array_set_size(table->doubts, 0); /* k6 writes no thousands separators */
    }
    if (!*table->error && seconds->len == 0) {
        return csv_table_fail(
            table, "this k6 output has no \"%s\" rows; name the metric that counts requests with %s", wanted,
            table->options->column_option);
    }
    table->set->values = table->set->values == TRACE_VALUES_UNSAID ? TRACE_COUNT : table->set->values;
    g_string_append(table->set->remarks, "; k6 stamps a request when it ends");
    g_string_append(table->set->remarks,
                    dropped ? "; its dropped iterations were never sent, and are left out" : "");
    return !*table->error;
}
