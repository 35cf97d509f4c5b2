/* The results of a NRQL query with TIMESERIES, from NerdGraph or `newrelic nrql query`: a row for each
 * interval and facet, with a key for each function that was selected. The query is not among them, so only
 * the key can tell the unit: rate(count(*), 1 minute) and rate(count(*), 1 second) look the same. */
#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/trace/column_name.h"
#include "sim/input/trace/json_trace.h"
#include "sim/input/trace/series_name.h"

enum {
    DEFAULT_FACET_LIMIT = 10
};

static bool is_count(const char *key)
{
    return g_str_equal(key, "count") || g_str_has_prefix(key, "count.");
}

/* The one that is asked for, else the only one, else the only one that is named like a load. */
static const char *choose_key(const JsonTrace *trace, const json_t *row)
{
    const char *key, *only = NULL, *load = NULL;
    size_t count = 0, loads = 0;
    json_t *value;
    json_object_foreach((json_t *)row, key, value)
    {
        if (g_strcmp0(key, trace->options->column) == 0) {
            return key;
        }
        if ((json_is_number(value) || json_is_null(value)) &&
            !g_strv_contains(FIELD_WORDS("beginTimeSeconds", "endTimeSeconds", "inspectedCount", "facet"),
                             key)) {
            const bool is_load = column_name_read(key).is_load;
            only = key;
            count++;
            load = is_load ? key : load;
            loads += is_load;
        }
    }
    if (count != 1 && loads != 1) {
        json_trace_fail(
            trace, "the rows have %zu numbers beside their times, and the load is not plain; pick it with %s",
            count, trace->options->column_option);
        return NULL;
    }
    return count == 1 ? only : load;
}

static char *name_of(const char *key, const json_t *row)
{
    GString *name = g_string_new(key);
    const json_t *facet = json_object_get(row, "facet");
    for (size_t i = 0; facet && i < (json_is_array(facet) ? json_array_size(facet) : 1); i++) {
        const json_t *part = json_is_array(facet) ? json_array_get(facet, i) : facet;
        g_autofree char *number = g_strdup_printf("%.15g", json_number_value(part));
        series_name_add_label(name, "facet", json_is_string(part) ? json_string_value(part) : number);
    }
    return g_string_free(name, FALSE);
}

static double length_s(const json_t *row)
{
    return json_trace_number(json_object_get(row, "endTimeSeconds")) -
           json_trace_number(json_object_get(row, "beginTimeSeconds"));
}

/* Counts are read as a rate per interval, since with SLIDE BY the intervals overlap. */
static bool decide_values(const JsonTrace *trace, const char *key, const json_t *row, bool *counts)
{
    SeriesSet *set = trace->set;
    const ColumnName name = column_name_read(key);
    const bool unsaid = set->values == TRACE_VALUES_UNSAID && !trace->options->bare_unit;
    *counts = set->values == TRACE_COUNT || (unsaid && is_count(key));
    if (unsaid && !*counts && !name.says_unit) {
        return json_trace_fail(
            trace,
            "\"%s\" does not say whether it is a count or a rate, or per what; select count(*), "
            "name a rate as in AS 'requests per minute', or " SAY_VALUES,
            key);
    }
    set->values = set->values == TRACE_COUNTER ? TRACE_COUNTER : TRACE_RATE;
    set->unit_s = *counts ? length_s(row) : name.rate_unit_s;
    return true;
}

static bool read_rows(const JsonTrace *trace, const json_t *rows, const char *key, bool counts)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *value = json_object_get(row, key);
        if (!(length_s(row) > 0)) {
            return json_trace_fail(trace, "row %zu has no beginTimeSeconds before an endTimeSeconds", i + 1);
        }
        g_autofree char *name = name_of(key, row);
        void *samples = NULL;
        if (!g_hash_table_lookup_extended(by_name, name, NULL, &samples)) {
            samples =
                series_name_is_wanted(name, trace->options->column) ? series_set_add(trace->set, name) : NULL;
            g_ptr_array_add(names, name);
            g_hash_table_insert(by_name, g_steal_pointer(&name), samples);
        }
        const bool is_compared =
            g_str_equal(json_trace_text(row, "comparison"), "previous"); /* COMPARE WITH */
        if (samples && !json_is_null(value) && !is_compared &&
            !json_trace_add(trace, samples, json_trace_number(json_object_get(row, "beginTimeSeconds")),
                            json_trace_number(value) * (counts ? trace->set->unit_s / length_s(row) : 1))) {
            return false;
        }
    }
    if (trace->set->series->len == DEFAULT_FACET_LIMIT) {
        g_string_append(trace->set->remarks,
                        "; it may be partial, as FACET gives 10 series unless it has a LIMIT");
    }
    return json_trace_check_picked(trace, names);
}

bool new_relic_read(const JsonTrace *trace)
{
    const json_t *actor = json_trace_at(trace->root, "data.actor"),
                 *account = json_object_get(actor, "account");
    const json_t *rows = actor ? json_trace_at(account ? account : actor, "nrql.results") : trace->root;
    if (json_array_size(json_object_get(trace->root, "errors")) > 0) {
        return json_trace_refuse_error(trace);
    }
    const json_t *first = json_array_get(rows, 0);
    if (!json_object_get(first, "beginTimeSeconds")) {
        return json_trace_fail(trace,
                               "found no row with beginTimeSeconds, expected a NRQL query with TIMESERIES");
    }
    const char *key = choose_key(trace, first);
    bool counts;
    return key && decide_values(trace, key, first, &counts) && read_rows(trace, rows, key, counts);
}
