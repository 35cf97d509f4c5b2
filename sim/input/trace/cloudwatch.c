/* The answers of `aws cloudwatch get-metric-data` and `get-metric-statistics`. */
#include "sim/input/document/suggest.h"
#include "sim/input/document/timestamp.h"
#include "sim/input/trace/json_trace.h"

static bool add_point(const JsonTrace *trace, GArray *samples, const json_t *time, const json_t *value)
{
    Timestamp parsed = {.unix_s = json_number_value(time)};
    if (json_is_string(time) ? !timestamp_parse(json_string_value(time), &parsed)
                             : parsed.unix_s <= 0 || parsed.unix_s >= LATEST_UNIX_S) {
        return json_trace_fail(trace, "point %u has no time such as \"2024-03-01T10:00:00Z\"",
                               samples->len + 1);
    }
    if (!json_is_number(value) || json_number_value(value) < 0) {
        return json_trace_fail(trace, "point %u has no number of 0 or more", samples->len + 1);
    }
    const Sample sample = {.at_s = parsed.unix_s, .value = json_number_value(value)};
    g_array_append_val(samples, sample);
    return true;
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

static bool read_result(const JsonTrace *trace, const json_t *result, GHashTable *by_id)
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
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *label = label_of(result), *id = json_string_value(json_object_get(result, "Id"));
        g_ptr_array_add(labels, (char *)label);
        if ((!wanted || g_str_equal(wanted, label) || g_strcmp0(wanted, id) == 0) &&
            !(check_label(trace, label, json_array_size(results) > 1) && read_result(trace, result, by_id))) {
            return false;
        }
    }
    if (labels->len > 0 && trace->set->series->len == 0) {
        g_autofree char *hint = suggest_text(wanted, (const char *const *)labels->pdata);
        return json_trace_fail(trace, "there is no series \"%s\", %s", wanted, hint);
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
