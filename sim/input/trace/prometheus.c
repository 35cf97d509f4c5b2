/* The answer of Prometheus's /api/v1/query_range. A series is named as PromQL prints it. */
#include "sim/input/document/suggest.h"
#include "sim/input/trace/json_trace.h"
#include "sim/spec/limits.h"

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static char *series_name(const json_t *labels)
{
    GString *name = g_string_new(text_at(labels, "__name__"));
    const char *key;
    size_t count = 0;
    json_t *value;
    json_object_foreach((json_t *)labels, key, value)
    {
        if (json_is_string(value) && !g_str_equal(key, "__name__")) {
            g_string_append_printf(name, "%c%s=\"%s\"", count++ ? ',' : '{', key, json_string_value(value));
        }
    }
    g_string_append(name, count > 0 ? "}" : name->len == 0 ? SERIES_UNLABELLED : "");
    return g_string_free(name, FALSE);
}

/* `wanted` is the series' name, LABEL=VALUE, or the value of any label. */
static bool is_wanted(const json_t *labels, const char *name, const char *wanted)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)labels, key, value)
    {
        g_autofree char *pair = g_strconcat(key, "=", json_string_value(value), NULL);
        if (g_strcmp0(wanted, json_string_value(value)) == 0 || g_str_equal(wanted, pair)) {
            return true;
        }
    }
    return g_str_equal(wanted, name);
}

static bool read_points(const JsonTrace *trace, const char *name, const json_t *points, size_t *missing)
{
    if (!json_is_array(points)) {
        return json_trace_fail(trace, "%s has no `values`, expected pairs of a time and a number", name);
    }
    GArray *samples = series_set_add(trace->set, name);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *time = json_array_get(json_array_get(points, i), 0);
        const char *text = json_string_value(json_array_get(json_array_get(points, i), 1));
        char *end = NULL;
        const Sample sample = {.at_s = json_number_value(time),
                               .value = text ? g_ascii_strtod(text, &end) : 0};
        if (sample.at_s <= 0 || sample.at_s >= LATEST_UNIX_S || !end || end == text || *end ||
            (sample.value < 0 && isfinite(sample.value))) {
            return json_trace_fail(trace, "%s: values[%zu] is not [Unix seconds, \"a number of 0 or more\"]",
                                   name, i);
        }
        if (isfinite(sample.value)) {
            g_array_append_val(samples, sample);
        } else {
            ++*missing;
        }
    }
    return true;
}

static bool check_answer(const JsonTrace *trace)
{
    const json_t *data = json_object_get(trace->root, "data");
    if (g_str_equal(text_at(trace->root, "status"), "error")) {
        return json_trace_fail(trace, "Prometheus answered with an error, not a trace: %s",
                               text_at(trace->root, "error"));
    }
    if (!g_str_equal(text_at(data, "resultType"), "matrix")) {
        return json_trace_fail(trace,
                               "data.resultType is \"%s\", expected \"matrix\", which Prometheus's "
                               "/api/v1/query_range gives and /api/v1/query does not",
                               text_at(data, "resultType"));
    }
    return json_array_size(json_object_get(data, "result")) > 0 ||
           json_trace_fail(trace, "the query matched no series; check its labels, start and end");
}

static bool check_summable(const JsonTrace *trace, const json_t *labels, const char *metric)
{
    if (!trace->options->column && (json_object_get(labels, "le") || json_object_get(labels, "quantile"))) {
        return json_trace_fail(trace,
                               "the series are buckets or quantiles, whose sum means nothing; expected "
                               "a query of the metric that ends in _count");
    }
    return !metric || g_str_equal(metric, text_at(labels, "__name__")) ||
           json_trace_fail(trace, "\"%s\" and \"%s\" are different metrics; pick one with %s", metric,
                           text_at(labels, "__name__"), trace->options->column_option);
}

static void decide_values(SeriesSet *set, const char *metric)
{
    if (set->values == TRACE_VALUES_UNSAID) {
        const bool is_counter = g_str_has_suffix(metric, "_total") || g_str_has_suffix(metric, "_count");
        set->values = is_counter ? TRACE_COUNTER : TRACE_RATE;
        set->values_guessed = set->values == TRACE_RATE;
    }
}

static int compare_times(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The times that any series has, in order and each once. */
static GArray *list_steps(const SeriesSet *set)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint s = 0; s < set->series->len; s++) {
        const GArray *samples = series_set_at(set, s)->samples;
        for (guint i = 0; i < samples->len; i++) {
            g_array_append_val(steps, g_array_index(samples, Sample, i).at_s);
        }
    }
    g_array_sort(steps, compare_times);
    double *at_s = (void *)steps->data;
    guint kept = 0;
    for (guint i = 0; i < steps->len; i++) {
        if (kept == 0 || at_s[i] != at_s[kept - 1]) {
            at_s[kept++] = at_s[i];
        }
    }
    return g_array_set_size(steps, kept);
}

static guint step_of(GArray *steps, const GArray *samples, guint index)
{
    guint step = 0;
    g_array_binary_search(steps, &g_array_index(samples, Sample, index).at_s, compare_times, &step);
    return step;
}

/* Counts the steps that the series lack between their samples, and with `fill` adds a zero at each. */
static size_t absent_steps(SeriesSet *set, GArray *steps, bool fill)
{
    size_t absent = 0;
    for (guint s = 0; s < set->series->len; s++) {
        GArray *samples = series_set_at(set, s)->samples;
        for (guint i = 1, count = samples->len; i < count; i++) {
            const guint first = step_of(steps, samples, i - 1) + 1, end = step_of(steps, samples, i);
            absent += end > first ? end - first : 0;
            for (guint step = first; fill && step < end; step++) {
                const Sample zero = {.at_s = g_array_index(steps, double, step)};
                g_array_append_val(samples, zero);
            }
        }
    }
    return absent;
}

/* As in PromQL's sum(), a series adds nothing at a step that only others have. */
static bool zero_absent_steps(const JsonTrace *trace)
{
    g_autoptr(GArray) steps = list_steps(trace->set);
    const size_t absent = absent_steps(trace->set, steps, false);
    if (absent > LIMIT_TRACE_VALUES) {
        return json_trace_fail(
            trace,
            "with a 0 at each step that a series lacks, the trace is over the limit of %d million values; "
            "put sum() around the query, or pick one series with %s",
            LIMIT_TRACE_VALUES / 1000000, trace->options->column_option);
    }
    if (absent > 0) {
        absent_steps(trace->set, steps, true);
        g_string_append(trace->set->remarks, "; a series counts as 0 at steps that only others have");
    }
    return true;
}

bool prometheus_read(const JsonTrace *trace)
{
    if (!check_answer(trace)) {
        return false;
    }
    const json_t *results = json_object_get(json_object_get(trace->root, "data"), "result");
    const char *wanted = trace->options->column, *metric = NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    size_t missing = 0;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i), *labels = json_object_get(result, "metric");
        char *name = series_name(labels);
        g_ptr_array_add(names, name);
        if (wanted && !is_wanted(labels, name, wanted)) {
            continue;
        }
        if (!check_summable(trace, labels, metric) ||
            !read_points(trace, name, json_object_get(result, "values"), &missing)) {
            return false;
        }
        metric = text_at(labels, "__name__");
    }
    if (!metric) {
        g_autofree char *hint = suggest_text(wanted, (const char *const *)names->pdata);
        return json_trace_fail(trace, "there is no series \"%s\", %s", wanted, hint);
    }
    SeriesSet *set = trace->set;
    decide_values(set, metric);
    if (set->values != TRACE_COUNTER && !zero_absent_steps(trace)) {
        return false;
    }
    series_set_remark_missing(set, missing);
    const char *warning = json_string_value(json_array_get(json_object_get(trace->root, "warnings"), 0));
    if (warning || json_is_true(json_object_get(trace->root, "isPartial"))) {
        g_string_append_printf(set->remarks, "; the server warned: %s", warning ? warning : "it is partial");
    }
    return true;
}
