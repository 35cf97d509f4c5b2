/* JMeter's results (.jtl) have a row for each sample, and not every sample is a request:
 * - a Transaction Controller adds a row, whose message gives the number of samples in it;
 * - a sampler "home" that follows redirects or fetches resources has its own row, and then "home-0" for the
 *   same request, and "home-1" and so on for the others;
 * - scripts and Debug Samplers have no URL. */
#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/trace/cell_number.h"
#include "sim/input/trace/formats.h"
#include "sim/input/trace/request_counts.h"
#include "sim/spec/format.h"

#define TRANSACTION_MESSAGE "Number of samples in transaction :"
/* The start of a file may cut some transactions off from their samples. */
#define MOST_CUT_OFF_RATIO 1.1

enum {
    SUCCESS_COLUMN = 7,
    DEFAULT_WIDTH = 17,
    URL_COLUMN = 13,
    MOST_LABELS = 1 << 16,
};

/* The load is the first of these that the file has. */
typedef enum {
    ROW_WITH_URL,
    ROW_WITHOUT_URL,
    ROW_TRANSACTION,
    ROW_KINDS,
} RowKind;

typedef struct {
    CsvTable *table;
    size_t label, message, url, sample_count; /* columns */
    RequestCounts counts[ROW_KINDS];
    GHashTable *samplers;     /* recent labels */
    GHashTable *transactions; /* by recent label, the samples that they claim */
    double most_claimed;
    size_t repeats;
} Results;

/* Any column can be turned off. */
static bool is_header(const CsvTable *table)
{
    size_t known = 0;
    for (const char *const *name = FIELD_WORDS("elapsed", "label", "responseCode", "threadName", "success");
         *name; name++) {
        known += csv_table_find(table, *name) != NO_COLUMN;
    }
    return known >= 2 && csv_table_find(table, "timeStamp") != NO_COLUMN;
}

bool jmeter_csv_is(const CsvTable *table)
{
    const char *success = table->width > SUCCESS_COLUMN ? table->names[SUCCESS_COLUMN] : "";
    return is_header(table) || g_ascii_strcasecmp(success, "true") == 0 ||
           g_ascii_strcasecmp(success, "false") == 0;
}

/* Labels can be as many as rows, and those that matter stand close together. */
static GHashTable *with_room(GHashTable *labels)
{
    if (g_hash_table_size(labels) >= MOST_LABELS) {
        g_hash_table_remove_all(labels);
    }
    return labels;
}

static bool repeats_its_parent(Results *results, const char *label)
{
    g_autofree char *parent = g_str_has_suffix(label, "-0") ? g_strndup(label, strlen(label) - 2) : NULL;
    if (!g_hash_table_contains(results->samplers, label)) {
        g_hash_table_add(with_room(results->samplers), g_strdup(label));
    }
    return parent && g_hash_table_contains(results->samplers, parent);
}

static void claim(Results *results, const char *label, double samples)
{
    double *claimed = g_hash_table_lookup(results->transactions, label);
    if (!claimed) {
        claimed = g_new0(double, 1);
        g_hash_table_insert(with_room(results->transactions), g_strdup(label), claimed);
    }
    *claimed += samples;
    results->most_claimed = fmax(results->most_claimed, *claimed);
}

static bool read_row(Results *results)
{
    CsvTable *table = results->table;
    const char *label = csv_table_cell(table, results->label), *url = csv_table_cell(table, results->url),
               *message = csv_table_cell(table, results->message), *wanted = table->options->column;
    const char *time = csv_table_cell(table, table->time_index);
    if (g_ascii_strcasecmp(time, "timeStamp") == 0 || (wanted && strcmp(label, wanted) != 0)) {
        return true; /* files that were joined repeat the header */
    }
    if (strstr(time, "E+")) {
        return csv_table_fail(
            table, "a spreadsheet has rounded the times, as in %s; expected JMeter's own file", time);
    }
    double at_s;
    if (!csv_table_time(table, &at_s)) {
        return false;
    }
    CellNumber batch;
    double requests =
        cell_number_parse(csv_table_cell(table, results->sample_count), &batch) ? fmax(batch.value, 0) : 1;
    RowKind kind = *url && g_ascii_strcasecmp(url, "null") != 0 ? ROW_WITH_URL : ROW_WITHOUT_URL;
    if (g_str_has_prefix(message, TRANSACTION_MESSAGE)) {
        kind = ROW_TRANSACTION;
        requests *= fmax((double)g_ascii_strtoll(message + strlen(TRANSACTION_MESSAGE), NULL, 10), 0);
        claim(results, label, requests);
    } else if (repeats_its_parent(results, label)) {
        results->repeats++;
        return true;
    }
    return request_counts_add(&results->counts[kind], at_s, requests, csv_rows_origin(table->rows),
                              table->error);
}

static void remark_left_out(SeriesSet *set, size_t count, const char *what)
{
    if (count > 0) {
        g_string_append_printf(set->remarks, "; it leaves out %zu row%s %s", count, plural(count), what);
    }
}

static bool finish(const Results *results)
{
    const CsvTable *table = results->table;
    const RequestCounts *counts = results->counts;
    const char *wanted = table->options->column;
    RowKind kind = 0;
    while (kind < ROW_KINDS && counts[kind].rows == 0) {
        kind++;
    }
    if (kind == ROW_KINDS) {
        return wanted ? csv_table_fail(table, "no sample has the label \"%s\"", wanted)
                      : csv_table_fail(table, "JMeter's results hold no sample");
    }
    const double samples = counts[ROW_WITH_URL].total + counts[ROW_WITHOUT_URL].total;
    if (kind != ROW_TRANSACTION && results->most_claimed > MOST_CUT_OFF_RATIO * samples) {
        return csv_table_fail(table,
                              "its transactions hold more samples than have rows; turn off \"Generate parent "
                              "sample\" in JMeter, or pick one label with %s",
                              table->options->column_option);
    }
    SeriesSet *set = table->set;
    g_string_append(set->remarks, "; JMeter's times are taken as the starts of requests");
    if (kind == ROW_TRANSACTION) {
        g_string_append(set->remarks, "; it has only transactions, whose samples count at their start");
    }
    remark_left_out(set, kind < ROW_TRANSACTION ? counts[ROW_TRANSACTION].rows : 0, "of transactions");
    remark_left_out(set, kind < ROW_WITHOUT_URL ? counts[ROW_WITHOUT_URL].rows : 0, "without a URL");
    remark_left_out(set, results->repeats, "of sub-results that repeat their parent");
    return request_counts_finish(&counts[kind], wanted ? wanted : SERIES_UNLABELLED, table->options, set,
                                 table->error);
}

/* Without a header they stand in JMeter's default order, in which only a full row shows where the URL is. */
static void name_default_columns(CsvTable *table)
{
    csv_table_number_columns(table);
    size_t index = 0;
    for (const char *const *name =
             FIELD_WORDS("timeStamp", "elapsed", "label", "responseCode", "responseMessage");
         *name; name++) {
        csv_table_rename(table, index++, *name);
    }
    if (table->width == DEFAULT_WIDTH) {
        csv_table_rename(table, URL_COLUMN, "URL");
    }
}

bool jmeter_csv_read(CsvTable *table)
{
    if (!is_header(table)) {
        name_default_columns(table);
    }
    table->time_index = csv_table_find(table, "timeStamp");
    g_autoptr(GHashTable) samplers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) transactions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Results results = {.table = table,
                       .label = csv_table_find(table, "label"),
                       .message = csv_table_find(table, "responseMessage"),
                       .url = csv_table_find(table, "URL"),
                       .sample_count = csv_table_find(table, "SampleCount"),
                       .counts = {request_counts_new(), request_counts_new(), request_counts_new()},
                       .samplers = samplers,
                       .transactions = transactions};
    while (read_row(&results) && csv_rows_next(table->rows, table->error)) {
    }
    const bool read = !*table->error && finish(&results);
    for (RowKind kind = 0; kind < ROW_KINDS; kind++) {
        request_counts_clear(&results.counts[kind]);
    }
    return read;
}
