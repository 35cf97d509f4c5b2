#include "sim/input/trace/json_trace.h"

#include <string.h>

#include "sim/input/document/suggest.h"

bool json_trace_fail(const JsonTrace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    origin_fail(trace->error, trace->origin, "%s", message);
    return false;
}

bool json_trace_refuse_error(const JsonTrace *trace)
{
    const json_t *problem = json_array_get(json_object_get(trace->root, "errors"), 0);
    problem = problem ? problem : json_object_get(trace->root, "error");
    return json_trace_fail(trace, "the server answered with an error, not a trace: %s",
                           json_is_string(problem) ? json_string_value(problem)
                                                   : json_trace_text(problem, "message"));
}

const json_t *json_trace_at(const json_t *object, const char *path)
{
    const json_t *value = json_object_get(object, path);
    const char *point = strchr(path, '.');
    return value || !point ? value
                           : json_trace_at(json_object_getn(object, path, (size_t)(point - path)), point + 1);
}

const char *json_trace_text(const json_t *object, const char *path)
{
    const char *text = json_string_value(json_trace_at(object, path));
    return text ? text : "";
}

double json_trace_number(const json_t *value)
{
    const char *text = json_string_value(value);
    if (!text) {
        return json_is_number(value) ? json_number_value(value) : NAN;
    }
    char *end;
    const double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

bool json_trace_add(const JsonTrace *trace, GArray *samples, double at_s, double value)
{
    if (!(at_s > 0 && at_s < LATEST_UNIX_S)) {
        return json_trace_fail(trace, "point %u has no time such as \"2024-03-01T10:00:00Z\"",
                               samples->len + 1);
    }
    if (!isfinite(value) || value < 0) {
        return json_trace_fail(trace, "point %u has no number of 0 or more", samples->len + 1);
    }
    const Sample sample = {.at_s = at_s, .value = value};
    g_array_append_val(samples, sample);
    return true;
}

bool json_trace_check_one_metric(const JsonTrace *trace, const char *first, const char *other)
{
    return g_str_equal(first, other) ||
           json_trace_fail(trace, "\"%s\" and \"%s\" are different metrics; pick one with %s", first, other,
                           trace->options->column_option);
}

bool json_trace_check_picked(const JsonTrace *trace, const GPtrArray *names)
{
    if (names->len == 0) {
        return json_trace_fail(trace, "the query matched no series; check its filter, start and end");
    }
    if (trace->set->series->len == 0) {
        g_autofree char *hint = suggest_text(trace->options->column, (const char *const *)names->pdata);
        return json_trace_fail(trace, "there is no series \"%s\", %s", trace->options->column, hint);
    }
    return true;
}
