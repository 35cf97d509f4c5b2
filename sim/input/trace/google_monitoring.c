/* Google Cloud Monitoring: the CSV of Metrics Explorer, and the answer of projects.timeSeries.list. */
#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/document/timestamp.h"
#include "sim/input/trace/formats.h"
#include "sim/input/trace/json_trace.h"
#include "sim/input/trace/series_name.h"

enum {
    MOST_LABEL_ROWS = 100
};

static void free_name(void *name)
{
    g_string_free(name, TRUE);
}

/* Under the row of IDs is a row for each label. It leaves the table at the first row with a time. */
static GPtrArray *read_names(CsvTable *table)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(free_name);
    for (size_t i = 0; i < table->width; i++) {
        g_ptr_array_add(names, g_string_new(NULL));
    }
    for (int row = 0; row <= MOST_LABEL_ROWS && csv_rows_next(table->rows, table->error); row++) {
        const char *key = csv_table_cell(table, 0);
        if (csv_table_is_time(key) || strchr(key, ':')) {
            return g_steal_pointer(&names);
        }
        for (size_t i = 1; i < table->width; i++) {
            series_name_add_label(names->pdata[i], key, csv_table_cell(table, i));
        }
    }
    csv_table_fail(table, "found no row with a time under the labels of this Metrics Explorer export");
    return NULL;
}

bool google_csv_read(CsvTable *table)
{
    g_autoptr(GPtrArray) names = read_names(table);
    if (!names) {
        return false;
    }
    g_autofree GArray **samples = g_new0(GArray *, table->width);
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (size_t i = 1; i < table->width; i++) {
        if (g_ascii_strcasecmp(table->names[i], table->names[0]) == 0) {
            return csv_table_fail(table,
                                  "the series have their own columns of times; export one, or their sum");
        }
        const GString *labels = names->pdata[i];
        char *name = labels->len > 0 ? labels->str : table->names[i];
        g_ptr_array_add(choices, name);
        if (*table->names[i] && series_name_is_wanted(name, table->options->column)) {
            samples[i] = series_set_add(table->set, name);
        }
    }
    if (table->options->column && table->set->series->len == 0) {
        return csv_table_fail_column(table, choices);
    }
    /* The file names neither the metric nor its aligner. A chart shows counters as rates by default. */
    table->set->values_guessed = table->set->values == TRACE_VALUES_UNSAID;
    table->set->values = table->set->values_guessed ? TRACE_RATE : table->set->values;
    bool read;
    do {
        double at_s;
        read = csv_table_time(table, &at_s);
        for (size_t i = 1; read && i < table->width; i++) {
            read = !samples[i] || csv_table_value(table, i, samples[i], at_s);
        }
    } while (read && csv_rows_next(table->rows, table->error));
    return read;
}

static char *name_of(const json_t *series)
{
    GString *name = g_string_new(json_trace_text(series, "metric.type"));
    static const char *const PLACES[] = {"resource.labels", "metric.labels"};
    for (size_t i = 0; i < G_N_ELEMENTS(PLACES); i++) {
        const char *key;
        json_t *value;
        json_object_foreach((json_t *)json_trace_at(series, PLACES[i]), key, value)
        {
            series_name_add_label(name, key, json_is_string(value) ? json_string_value(value) : "");
        }
    }
    return g_string_free(name, FALSE);
}

/* 64-bit integers come as text. A distribution counts its requests, and leaves out a count of 0. */
static double value_of(const JsonTrace *trace, const json_t *point)
{
    const json_t *distribution =
        trace->options->bare_unit ? NULL : json_trace_at(point, "value.distributionValue");
    const json_t *value =
        distribution ? json_object_get(distribution, "count") : json_trace_at(point, "value.int64Value");
    value = value ? value : json_trace_at(point, "value.doubleValue");
    return distribution && !value ? 0 : json_trace_number(value);
}

static double time_of(const json_t *point, const char *key)
{
    Timestamp time;
    return timestamp_parse(json_trace_text(point, key), &time) ? round(time.unix_s) : NAN;
}

static bool read_points(const JsonTrace *trace, const json_t *series, const char *name)
{
    const bool is_delta = g_str_equal(json_trace_text(series, "metricKind"), "DELTA");
    const json_t *points = json_object_get(series, "points");
    GArray *samples = series_set_add(trace->set, name);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        const double end_s = time_of(point, "interval.endTime");
        const double start_s = is_delta ? time_of(point, "interval.startTime") : end_s;
        trace->set->stated_step_s = fmax(trace->set->stated_step_s, end_s - start_s);
        if (!json_trace_add(trace, samples, start_s, value_of(trace, point))) {
            return false;
        }
    }
    return true;
}

/* ALIGN_RATE gives a GAUGE for each second, but a metric that is a gauge itself may be in any unit. */
static bool decide_values(const JsonTrace *trace, const json_t *series)
{
    SeriesSet *set = trace->set;
    const char *kind = json_trace_text(series, "metricKind"), *unit = json_trace_text(trace->root, "unit");
    const bool is_delta = g_str_equal(kind, "DELTA");
    if (!g_strv_contains(FIELD_WORDS("GAUGE", "DELTA", "CUMULATIVE"), kind)) {
        return json_trace_fail(trace, "metricKind is \"%s\", expected GAUGE, DELTA or CUMULATIVE", kind);
    }
    if (is_delta && trace->options->bare_unit) {
        return json_trace_fail(
            trace, "the values are sums over intervals, expected %s; use ALIGN_RATE or ALIGN_MEAN",
            trace->options->bare_unit);
    }
    if (set->values == TRACE_VALUES_UNSAID) {
        set->values = is_delta ? TRACE_COUNT : g_str_equal(kind, "CUMULATIVE") ? TRACE_COUNTER : TRACE_RATE;
        set->values_guessed = set->values == TRACE_RATE && !g_str_has_suffix(unit, "/s");
        /* ALIGN_MEAN keeps the kind, and makes each value the mean of the metric's own intervals. */
        if (is_delta && g_str_equal(json_trace_text(series, "valueType"), "DOUBLE")) {
            return json_trace_fail(
                trace, "the values are DELTA and DOUBLE, as means are; use ALIGN_RATE, or " SAY_VALUES);
        }
    }
    return true;
}

bool google_series_read(const JsonTrace *trace)
{
    const json_t *list = json_object_get(trace->root, "timeSeries"), *first = NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *series = json_array_get(list, i);
        char *name = name_of(series);
        g_ptr_array_add(names, name);
        if (!series_name_is_wanted(name, trace->options->column)) {
            continue;
        }
        first = first ? first : series;
        if (!json_trace_check_one_metric(trace, json_trace_text(first, "metric.type"),
                                         json_trace_text(series, "metric.type")) ||
            !read_points(trace, series, name)) {
            return false;
        }
    }
    if (*json_trace_text(trace->root, "nextPageToken")) {
        g_string_append(trace->set->remarks,
                        "; it is partial: it has a nextPageToken, so later pages are missing");
    }
    const json_t *problem = json_array_get(json_object_get(trace->root, "executionErrors"), 0);
    if (problem) {
        g_string_append_printf(trace->set->remarks, "; it may be partial: %s",
                               json_trace_text(problem, "message"));
    }
    return json_trace_check_picked(trace, names) && decide_values(trace, first);
}
