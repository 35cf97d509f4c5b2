#include "sim/input/trace/formats.h"

#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/trace/json_trace.h"
#include "sim/spec/limits.h"

enum {
    MOST_BLANK_BYTES = 4096 /* before the brace that marks JSON */
};

typedef struct {
    const char *const *header; /* cells that its first row has, in any case */
    CsvReader *read;
} CsvFormat;

static const CsvFormat CSV_FORMATS[] = {
    {FIELD_WORDS("metric_name", "timestamp", "metric_value"), k6_csv_read},
    {FIELD_WORDS("Name", "Requests/s", "Failures/s"), locust_csv_read},
    {FIELD_WORDS("_time", "_value"), influx_csv_read},
    {FIELD_WORDS("Series", "Time", "Value"), series_rows_read},
    {FIELD_WORDS(NULL), plain_csv_read}, /* any other; stays last */
};

static bool has_header(const CsvTable *table, const char *const *header)
{
    while (*header && csv_table_find(table, *header) != NO_COLUMN) {
        header++;
    }
    return !*header;
}

static bool read_csv(CsvTable *table)
{
    const CsvFormat *format = CSV_FORMATS;
    while (!has_header(table, format->header)) {
        format++;
    }
    return format->read(table);
}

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

static bool read_json(GInputStream *file, const TraceOptions *options, SeriesSet *set, GError **error)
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

static bool read_unsorted(const TraceOptions *options, SeriesSet *set, GError **error)
{
    const bool named_json = text_file_has_extension(options->path, "json");
    g_autoptr(GInputStream) file = text_file_open(
        options->path, named_json ? LIMIT_DOCUMENT_MIB : LIMIT_CSV_MIB, options->opened, error);
    if (!file) {
        return false;
    }
    g_autofree char *head = text_file_peek(file, MOST_BLANK_BYTES);
    if (named_json || *g_strchug(head) == '{') {
        return read_json(file, options, set, error);
    }
    g_autoptr(CsvRows) rows = csv_rows_new(g_steal_pointer(&file), options->path, error);
    if (!rows) {
        return false;
    }
    return csv_table_read(rows, options, set, read_csv, error);
}

bool trace_format_read(const TraceOptions *options, SeriesSet *set, GError **error)
{
    return read_unsorted(options, set, error) && series_set_sort(set, options->path, error);
}
