/* The answers of `aws cloudwatch get-metric-data` and `get-metric-statistics`. */
#include <string.h>

#include "sim/input/document/timestamp.h"
#include "sim/input/trace/json_trace.h"

enum {
    LONGEST_REMARKS_BYTES = 1000
};

static bool add_point(const JsonTrace *trace, GArray *samples, const json_t *time, const json_t *value)
{
    Timestamp parsed = {.unix_s = json_number_value(time)};
    const bool has_time = !json_is_string(time) || timestamp_parse(json_string_value(time), &parsed);
    return json_trace_add(trace, samples, has_time ? parsed.unix_s : NAN,
                          json_is_number(value) ? json_number_value(value) : NAN);
}

static const char *label_of(const json_t *result)
{
    const char *label = json_string_value(json_object_get(result, "Label"));
    label = label ? label : json_string_value(json_object_get(result, "Id"));
    return label ? label : "no label";
}

/* AWS's names for what is often fetched beside the requests. */
static bool check_label(const JsonTrace *trace, const char *label, bool has_others)
{
    const TraceOptions *options = trace->options;
    return options->column || (options->values != TRACE_VALUES_UNSAID && !has_others) ||
           !g_regex_match_simple("Time|Latency|Utilization|Bytes|Error|[2-5]XX|Host|Connection|PerTarget",
                                 label, 0, 0) ||
           json_trace_fail(trace, "\"%s\" is not a count of all requests; name the series to read with %s",
                           label, options->column_option);
}

/* The file does not name its statistic, but any other than Sum makes every RequestCount 1. */
static bool take_as_sums(const JsonTrace *trace)
{
    SeriesSet *set = trace->set;
    if (set->values != TRACE_VALUES_UNSAID) {
        return true;
    }
    set->values = TRACE_COUNT;
    g_string_append(set->remarks, "; CloudWatch's statistic is taken to be Sum");
    return !series_set_is_all_ones(set) ||
           json_trace_fail(trace, "every value is 1, as with the statistic Average; expected Sum");
}

/* Every series may carry the same message. */
static void remark_messages(SeriesSet *set, const json_t *holder)
{
    const json_t *messages = json_object_get(holder, "Messages");
    for (size_t i = 0; i < json_array_size(messages) && set->remarks->len < LONGEST_REMARKS_BYTES; i++) {
        const json_t *message = json_array_get(messages, i);
        g_autofree char *remark =
            g_strdup_printf("; CloudWatch warned: %s (%s)", json_trace_text(message, "Value"),
                            json_trace_text(message, "Code"));
        g_string_append(set->remarks, strstr(set->remarks->str, remark) ? "" : remark);
    }
}

/* `partial` holds the series whose last page is not complete. */
static bool read_result(const JsonTrace *trace, const json_t *result, GHashTable *by_id, GHashTable *partial)
{
    const char *label = label_of(result), *status = json_string_value(json_object_get(result, "StatusCode"));
    const json_t *times = json_object_get(result, "Timestamps"), *values = json_object_get(result, "Values");
    if (status && !g_str_equal(status, "Complete") && !g_str_equal(status, "PartialData")) {
        return json_trace_fail(trace, "\"%s\" has the status %s, expected Complete", label, status);
    }
    if (json_array_size(times) != json_array_size(values)) {
        return json_trace_fail(trace, "\"%s\" has %zu Timestamps and %zu Values, expected as many of each",
                               label, json_array_size(times), json_array_size(values));
    }
    /* Pages repeat an Id, and so do the series of one search expression, whose labels differ. */
    char *key = g_strconcat(label, "\n", json_string_value(json_object_get(result, "Id")), NULL);
    GArray *samples = g_hash_table_lookup(by_id, key);
    samples = samples ? samples : series_set_add(trace->set, label);
    g_hash_table_insert(by_id, key, samples);
    if (g_strcmp0(status, "PartialData") == 0) {
        g_hash_table_add(partial, samples);
    } else {
        g_hash_table_remove(partial, samples);
    }
    remark_messages(trace->set, result);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(times); i++) {
        ok = add_point(trace, samples, json_array_get(times, i), json_array_get(values, i));
    }
    return ok;
}

bool cloudwatch_data_read(const JsonTrace *trace)
{
    const json_t *results = json_object_get(trace->root, "MetricDataResults");
    const char *wanted = trace->options->column;
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) partial = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *label = label_of(result), *id = json_string_value(json_object_get(result, "Id"));
        g_ptr_array_add(labels, (char *)label);
        if ((!wanted || g_str_equal(wanted, label) || g_strcmp0(wanted, id) == 0) &&
            !(check_label(trace, label, json_array_size(results) > 1) &&
              read_result(trace, result, by_id, partial))) {
            return false;
        }
    }
    if (labels->len > 0 && !json_trace_check_picked(trace, labels)) {
        return false;
    }
    remark_messages(trace->set, trace->root);
    if (g_hash_table_size(partial) > 0) {
        g_string_append(trace->set->remarks, "; it is partial (PartialData), so points are missing");
    }
    if (json_is_string(json_object_get(trace->root, "NextToken"))) {
        g_string_append(trace->set->remarks, "; it has a NextToken, so later pages are missing");
    }
    return take_as_sums(trace);
}

bool cloudwatch_statistics_read(const JsonTrace *trace)
{
    const json_t *points = json_object_get(trace->root, "Datapoints");
    const char *label = label_of(trace->root), *wanted = trace->options->column;
    const char *statistic = wanted && !g_str_equal(wanted, label) ? wanted : "Sum";
    if (!check_label(trace, label, false)) {
        return false;
    }
    GArray *samples = series_set_add(trace->set, label);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i), *value = json_object_get(point, statistic);
        if (!value) {
            return json_trace_fail(
                trace, "Datapoints[%zu] has no %s; requests are counted by --statistics Sum", i, statistic);
        }
        if (!add_point(trace, samples, json_object_get(point, "Timestamp"), value)) {
            return false;
        }
    }
    if (trace->set->values == TRACE_VALUES_UNSAID) {
        trace->set->values = TRACE_COUNT;
    }
    return true;
}
