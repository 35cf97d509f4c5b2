#include "sim/input/trace/json_trace.h"

#include <string.h>

#include "sim/input/document/text_file.h"
#include "sim/spec/limits.h"

typedef struct {
    const char *key;
    bool (*read)(const JsonTrace *trace);
} JsonFormat;

static bool refuse_k6(const JsonTrace *trace)
{
    return json_trace_fail(trace, "this is k6's JSON, expected the file that `k6 run --out csv=FILE` writes");
}

static const JsonFormat JSON_FORMATS[] = {
    {"status", prometheus_read},
    {"MetricDataResults", cloudwatch_data_read},
    {"Datapoints", cloudwatch_statistics_read},
    {"metric", refuse_k6},
    {"root_group", refuse_k6},
};

bool json_trace_fail(const JsonTrace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    origin_fail(trace->error, trace->origin, "%s", message);
    return false;
}

bool json_trace_read(FILE *file, const TraceOptions *options, SeriesSet *set, GError **error)
{
    const Origin origin = {g_intern_string(options->path), 0};
    g_autofree char *text = text_file_read_rest(file, origin, LIMIT_DOCUMENT_MIB, error);
    if (!text || !json_check_limits(text, strlen(text), LIMIT_JSON_NODES, origin, error)) {
        return false;
    }
    json_error_t problem;
    g_autoptr(json_t) root = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
    const JsonTrace trace = {root, options, set, origin, error};
    if (!root) {
        json_fail(&problem, origin, error);
        return false;
    }
    set->dated = true;
    for (size_t i = 0; i < G_N_ELEMENTS(JSON_FORMATS); i++) {
        if (json_object_get(root, JSON_FORMATS[i].key)) {
            return JSON_FORMATS[i].read(&trace) &&
                   (*g_strchug(text + problem.position) == '\0' ||
                    json_trace_fail(&trace, "more follows the first JSON document, expected one export"));
        }
    }
    return json_trace_fail(&trace,
                           "this JSON is no trace, expected the whole answer of Prometheus's "
                           "query_range, or of CloudWatch's get-metric-data or get-metric-statistics");
}
