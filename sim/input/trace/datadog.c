/* Datadog: the answers of /api/v1/query and /api/v2/query/timeseries, and a graph's CSV. Only the query tells
 * what the values are: as_count() gives the count in each interval, and as_rate() the rate per second.
 * Without either, a count is averaged over the interval, and is neither. */
#include <string.h>

#include "sim/input/trace/column_name.h"
#include "sim/input/trace/formats.h"
#include "sim/input/trace/json_trace.h"
#include "sim/input/trace/long_csv.h"
#include "sim/input/trace/series_name.h"

/* A sum of one metric, with nothing done to it that changes its unit other than the group "per". */
#define PLAIN_SUM                                                                                            \
    "^(?:default_zero\\()?(?:per_(?<per>second|minute|hour)\\()?(?:sum|count):(?<metric>[\\w.]+)\\{[^}]*\\}" \
    "(?: ?by "                                                                                               \
    "?\\{[^}]*\\})?(?:\\.as_(?<as>count|rate)\\(\\)|\\.fill\\([^)]*\\)|\\.rollup\\((?:sum|\\d)[^)]*\\))*\\)" \
    "*$"

/* `query` is NULL if the file has none. */
static bool decide_values(const char *query, const TraceOptions *options, SeriesSet *set, GError **error)
{
    if (set->values != TRACE_VALUES_UNSAID || options->bare_unit) {
        set->values = set->values == TRACE_VALUES_UNSAID ? TRACE_RATE : set->values;
        return true;
    }
    const Origin origin = {g_intern_string(options->path), 0};
    g_autoptr(GRegex) regex = g_regex_new(PLAIN_SUM, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const bool is_plain = query && g_regex_match(regex, query, 0, &match);
    g_autofree char *per = is_plain ? g_match_info_fetch_named(match, "per") : NULL;
    g_autofree char *as = is_plain ? g_match_info_fetch_named(match, "as") : NULL;
    g_autofree char *metric = is_plain ? g_match_info_fetch_named(match, "metric") : NULL;
    const double per_s = column_name_unit_s(per);
    const bool is_count = g_strcmp0(as, "count") == 0, is_rate = g_strcmp0(as, "rate") == 0;
    if (per_s > 0 ? is_rate : !is_count && !is_rate) {
        origin_fail(
            error, origin,
            "%s%s does not say whether the values are counts or rates; use sum:METRIC{...}.as_rate(), "
            "or " SAY_VALUES,
            query ? "the query " : "this export of Datadog", query ? query : "");
        return false;
    }
    if (!options->column && column_name_read(metric).is_other) {
        origin_fail(error, origin, "by its name %s is not a count of all requests; if it is, " SAY_VALUES,
                    metric);
        return false;
    }
    set->values = is_count && per_s == 0 ? TRACE_COUNT : TRACE_RATE;
    set->unit_s = per_s > 0 ? per_s : 1;
    return true;
}

/* `tags` is a list such as "env:prod,service:web". */
static char *name_of(const char *metric, const char *tags)
{
    GString *name = g_string_new(metric);
    g_auto(GStrv) list = g_strsplit(tags, ",", 0);
    for (GStrv tag = list; *tag; tag++) {
        g_auto(GStrv) pair = g_strsplit(g_strstrip(*tag), ":", 2);
        if (g_strv_length(pair) == 2) {
            series_name_add_label(name, pair[0], pair[1]);
        }
    }
    return g_string_free(name->len > 0 ? name : g_string_assign(name, SERIES_UNLABELLED), FALSE);
}

/* Datadog keeps CPU in nanocores, for one. */
static bool check_unit(const JsonTrace *trace, const json_t *series)
{
    const json_t *unit = json_array_get(json_object_get(series, "unit"), 0);
    const json_t *factor = json_object_get(unit, "scale_factor");
    return !trace->options->bare_unit || !json_is_number(factor) || json_number_value(factor) == 1 ||
           json_trace_fail(trace, "the unit is the %s, expected %s; convert it in the query",
                           json_trace_text(unit, "name"), trace->options->bare_unit);
}

static bool add_point(const JsonTrace *trace, GArray *samples, const json_t *time_ms, const json_t *value)
{
    return json_is_null(value) ||
           json_trace_add(trace, samples, json_trace_number(time_ms) / 1000, json_trace_number(value));
}

/* A series' expression is its query, with the tags of its group filled in. */
static char *without_tags(const char *expression)
{
    g_autoptr(GRegex) regex = g_regex_new("\\{[^}]*\\}", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, expression, -1, 0, "{*}", 0, NULL);
}

bool datadog_v1_read(const JsonTrace *trace)
{
    if (g_str_equal(json_trace_text(trace->root, "status"), "error")) {
        return json_trace_refuse_error(trace);
    }
    const json_t *list = json_object_get(trace->root, "series");
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_autofree char *first_query = NULL;
    for (size_t s = 0; s < json_array_size(list); s++) {
        const json_t *series = json_array_get(list, s), *points = json_object_get(series, "pointlist");
        char *name = name_of(json_trace_text(series, "metric"), json_trace_text(series, "scope"));
        g_ptr_array_add(names, name);
        if (!series_name_is_wanted(name, trace->options->column)) {
            continue;
        }
        const char *expression = json_trace_text(series, "expression");
        g_autofree char *query =
            without_tags(*expression ? expression : json_trace_text(trace->root, "query"));
        first_query = first_query ? first_query : g_strdup(query);
        bool read = json_trace_check_one_metric(trace, first_query, query) && check_unit(trace, series);
        GArray *samples = series_set_add(trace->set, name);
        for (size_t i = 0; read && i < json_array_size(points); i++) {
            const json_t *point = json_array_get(points, i);
            read = add_point(trace, samples, json_array_get(point, 0), json_array_get(point, 1));
        }
        if (!read) {
            return false;
        }
        trace->set->stated_step_s = json_number_value(json_object_get(series, "interval"));
    }
    return json_trace_check_picked(trace, names) &&
           decide_values(first_query, trace->options, trace->set, trace->error);
}

bool datadog_v2_read(const JsonTrace *trace)
{
    const json_t *answer = json_trace_at(trace->root, "data.attributes");
    const json_t *list = json_object_get(answer, "series"), *times = json_object_get(answer, "times");
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_autofree char *first_query = NULL;
    for (size_t s = 0; s < json_array_size(list); s++) {
        const json_t *series = json_array_get(list, s), *group = json_object_get(series, "group_tags");
        g_autoptr(GString) tags = g_string_new(NULL);
        for (size_t i = 0; json_is_string(json_array_get(group, i)); i++) {
            g_string_append_printf(tags, "%s,", json_string_value(json_array_get(group, i)));
        }
        g_autofree char *query =
            g_strdup_printf("query%g", json_number_value(json_object_get(series, "query_index")));
        char *name = name_of(query, tags->str);
        g_ptr_array_add(names, name);
        if (!series_name_is_wanted(name, trace->options->column)) {
            continue;
        }
        first_query = first_query ? first_query : g_strdup(query);
        bool read = json_trace_check_one_metric(trace, first_query, query) && check_unit(trace, series);
        const json_t *values = json_array_get(json_object_get(answer, "values"), s);
        GArray *samples = series_set_add(trace->set, name);
        for (size_t i = 0; read && i < json_array_size(times); i++) {
            read = add_point(trace, samples, json_array_get(times, i), json_array_get(values, i));
        }
        if (!read) {
            return false;
        }
    }
    return json_trace_check_picked(trace, names) &&
           decide_values(NULL, trace->options, trace->set, trace->error);
}

bool datadog_csv_read(CsvTable *table)
{
    const size_t queries = csv_table_find(table, "query"), groups = csv_table_find(table, "group"),
                 values = csv_table_find(table, "value");
    table->time_index = csv_table_find(table, "time");
    const char *wanted = table->options->column;
    g_auto(Found) found = found_new();
    g_autofree char *first_query = NULL;
    while (csv_rows_next(table->rows, table->error)) {
        const char *query = csv_table_cell(table, queries);
        g_autofree char *name = name_of("", csv_table_cell(table, groups));
        if (!series_name_is_wanted(name, wanted) && !g_str_equal(query, wanted)) {
            long_csv_find_series(table, &found, query, query, wanted); /* as a choice for the message */
            continue;
        }
        first_query = first_query ? first_query : g_strdup(query);
        if (!g_str_equal(query, first_query)) {
            return long_csv_fail_to_sum(table, query);
        }
        if (!long_csv_read_sample(table, values, long_csv_find_series(table, &found, name, name, NULL))) {
            return false;
        }
    }
    return long_csv_check_picked(table, &found) &&
           decide_values(first_query, table->options, table->set, table->error);
}
