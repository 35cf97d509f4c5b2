#include "sim/input/trace/formats.h"

#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/trace/json_trace.h"
#include "sim/input/trace/request_log.h"
#include "sim/spec/limits.h"

typedef struct {
    const char *const *header; /* cells that its first row has, in any case */
    CsvReader *read;
} CsvFormat;

static const CsvFormat CSV_FORMATS[] = {
    {FIELD_WORDS("metric_name", "timestamp", "metric_value"), k6_csv_read},
    {FIELD_WORDS("Name", "Requests/s", "Failures/s"), locust_csv_read},
    {FIELD_WORDS("_time", "_value"), influx_csv_read},
    {FIELD_WORDS("Series", "Time", "Value"), series_rows_read},
    {FIELD_WORDS("TimeSeries ID"), google_csv_read},
    {FIELD_WORDS("query", "group", "time", "value"), datadog_csv_read},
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
    if (jmeter_csv_is(table)) {
        return jmeter_csv_read(table);
    }
    if (vegeta_csv_is(table)) {
        return vegeta_csv_read(table);
    }
    const CsvFormat *format = CSV_FORMATS;
    while (!has_header(table, format->header)) {
        format++;
    }
    return format->read(table);
}

typedef struct {
    const char *key; /* in the outermost object, or the first of a list */
    bool (*read)(const JsonTrace *trace);
} JsonFormat;

static bool refuse_k6(const JsonTrace *trace)
{
    return json_trace_fail(trace, "this is k6's JSON, expected the file that `k6 run --out csv=FILE` writes");
}

static bool refuse_unknown(const JsonTrace *trace)
{
    return json_trace_fail(
        trace, "this JSON is no trace, expected a whole answer of Prometheus's query_range, CloudWatch, "
               "Cloud Monitoring, Datadog or New Relic, or one line for each request with its time and "
               "status (jq -c makes lines)");
}

/* A request's status is a number. */
static bool read_with_status(const JsonTrace *trace)
{
    const json_t *status = json_object_get(trace->root, "status");
    return json_is_string(status) && isnan(json_trace_number(status)) ? prometheus_read(trace)
                                                                      : refuse_unknown(trace);
}

static const JsonFormat JSON_FORMATS[] = {
    {"series", datadog_v1_read},
    {"res_type", datadog_v1_read},
    {"data.attributes.times", datadog_v2_read},
    {"data.actor", new_relic_read},
    {"beginTimeSeconds", new_relic_read},
    {"timeSeries", google_series_read},
    {"status", read_with_status},
    {"MetricDataResults", cloudwatch_data_read},
    {"Datapoints", cloudwatch_statistics_read},
    {"metric", refuse_k6},
    {"root_group", refuse_k6},
    {"errors", json_trace_refuse_error},
    {"error.message", json_trace_refuse_error},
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
        if (json_trace_at(json_is_array(root) ? json_array_get(root, 0) : root, JSON_FORMATS[i].key)) {
            return JSON_FORMATS[i].read(&trace) &&
                   (*g_strchug(text + problem.position) == '\0' ||
                    json_trace_fail(&trace, "more follows the first JSON document, expected one export"));
        }
    }
    return refuse_unknown(&trace);
}

static bool read_unsorted(const TraceOptions *options, SeriesSet *set, GError **error)
{
    g_autoptr(GInputStream) file = text_file_open(options->path, LIMIT_CSV_MIB, options->opened, error);
    if (!file) {
        return false;
    }
    g_autofree char *head = g_strchug(text_file_peek(file, TEXT_LINES_BLOCK_BYTES));
    if (request_log_is(head)) {
        g_autoptr(TextLines) lines = text_lines_new(g_steal_pointer(&file), options->path);
        return request_log_read(lines, options, set, error);
    }
    if (text_file_has_extension(options->path, "json") ||
        g_regex_match_simple("^(\\[\\s*)?\\{", head, G_REGEX_RAW, 0)) {
        return read_json(file, options, set, error);
    }
    if (g_str_has_prefix(head, "<?xml")) {
        origin_fail(error, (Origin){g_intern_string(options->path), 0},
                    "this is XML, expected CSV or JSON; JMeter writes CSV with "
                    "-Jjmeter.save.saveservice.output_format=csv");
        return false;
    }
    g_autoptr(CsvRows) rows = csv_rows_new(g_steal_pointer(&file), options->path, error);
    if (!rows) {
        return false;
    }
    return csv_table_read(rows, options, set, read_csv, error);
}

bool trace_format_read(const TraceOptions *options, SeriesSet *set, GError **error)
{
    return read_unsorted(options, set, error) && series_set_sort(set, options->path, error) &&
           series_set_check_meaning(set, options->path, error);
}
