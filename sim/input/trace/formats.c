#include "sim/input/trace/formats.h"

#include "sim/input/field.h"
#include "sim/input/trace/json_trace.h"

typedef struct {
    const char *name;
    const char *const *header; /* cells that its first row has */
    /* NULL: it is only recognised, because reading it as plain CSV would give a wrong load. */
    bool (*read)(CsvRows *rows, const TraceOptions *options, SeriesSet *set, GError **error);
} CsvFormat;

static const CsvFormat CSV_FORMATS[] = {
    {"k6 output", FIELD_WORDS("metric_name", "metric_value"), NULL},
    {"Locust statistics", FIELD_WORDS("Name", "Requests/s", "Failures/s"), NULL},
    {"InfluxDB's annotated CSV", FIELD_WORDS("_time", "_value"), NULL},
    {"a Grafana export with series as rows", FIELD_WORDS("Series", "Time", "Value"), NULL},
    {"plain CSV", FIELD_WORDS(NULL), plain_csv_read},
};

static bool has_header(const CsvRows *rows, const char *const *header)
{
    while (*header && g_strv_contains(csv_rows_cells(rows), *header)) {
        header++;
    }
    return !*header;
}

bool trace_format_read(const TraceOptions *options, SeriesSet *set, GError **error)
{
    if (json_trace_is(options->path)) {
        return json_trace_read(options, set, error);
    }
    g_autoptr(CsvRows) rows = csv_rows_open(options->path, error);
    if (!rows) {
        return false;
    }
    const CsvFormat *format = CSV_FORMATS;
    while (!has_header(rows, format->header)) {
        format++;
    }
    if (!format->read) {
        origin_fail(
            error, csv_rows_origin(rows),
            "this is %s, which cannot be read yet; expected a column of times and one of rates or counts",
            format->name);
        return false;
    }
    return format->read(rows, options, set, error);
}
