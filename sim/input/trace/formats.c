#include "sim/input/trace/formats.h"

#include "sim/input/document/field.h"
#include "sim/input/trace/json_trace.h"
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

static bool read_unsorted(const TraceOptions *options, SeriesSet *set, GError **error)
{
    const bool named_json = text_file_has_extension(options->path, "json");
    g_autoptr(FILE) file =
        text_file_open(options->path, named_json ? LIMIT_DOCUMENT_MIB : LIMIT_CSV_MIB, error);
    if (!file) {
        return false;
    }
    char head[4096];
    text_file_peek(file, head, sizeof head);
    if (named_json || *g_strchug(head) == '{') {
        return json_trace_read(file, options, set, error);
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
