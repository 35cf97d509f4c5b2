#include "sim/input/trace/json_trace.h"

#include <stdio.h>
#include <string.h>

#include "sim/input/document/text_file.h"
#include "sim/spec/limits.h"

/* A point of Prometheus is three nodes in at least 17 bytes, so only the file's size bounds a real export. */
enum {
    MOST_NODES = 12000000
};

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

bool json_trace_is(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rb") : NULL;
    if (!file) {
        return false;
    }
    char head[256];
    const size_t length = fread(head, 1, sizeof head - 1, file);
    head[length] = '\0';
    fclose(file);
    size_t at = 0;
    /* Past spaces, byte order marks and the NULs of UTF-16. */
    while (at < length && strchr(" \t\r\n\xef\xbb\xbf\xfe\xff", head[at])) {
        at++;
    }
    /* Under a Markdown fence or a comment it is still JSON, and is refused as such. */
    const bool covered = (head[at] == '`' || head[at] == '/') && strstr(head + at, "\n{");
    return head[at] == '{' || head[at] == '[' || covered;
}

bool json_trace_read(const TraceOptions *options, SeriesSet *set, GError **error)
{
    const Origin origin = {g_intern_string(options->path), 0};
    size_t length;
    g_autofree char *text = text_file_read(options->path, LIMIT_DOCUMENT_MIB, &length, error);
    if (!text || !json_check_limits(text, length, MOST_NODES, origin, error)) {
        return false;
    }
    json_error_t problem;
    g_autoptr(json_t) root = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
    const JsonTrace trace = {root, options, set, origin, error};
    if (!root) {
        origin_fail(error, (Origin){origin.file, problem.line}, "not valid JSON: %s", problem.text);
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
