#include "sim/input/trace/formats.h"

#include "sim/input/document/field.h"
#include "sim/input/trace/json_trace.h"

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

/* Leaves the stream as it was, so that lines keep their numbers and a row its leading tab. */
static bool begins_with_brace(FILE *file)
{
    guchar head[4096];
    size_t count = 0;
    int byte;
    while ((byte = getc(file)) != EOF && g_ascii_isspace(byte) && count < sizeof head) {
        head[count++] = (guchar)byte;
    }
    ungetc(byte, file);
    while (count > 0) {
        ungetc(head[--count], file);
    }
    return byte == '{';
}

static bool read_unsorted(const TraceOptions *options, SeriesSet *set, GError **error)
{
    g_autoptr(FILE) file = text_file_open(options->path, error);
    if (!file) {
        return false;
    }
    if (text_file_has_extension(options->path, "json") || begins_with_brace(file)) {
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
