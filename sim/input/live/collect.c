#include "sim/input/live/collect.h"

#include "sim/input/live/measure.h"
#include "sim/input/live/promql.h"
#include "sim/input/live/query.h"
#include "sim/spec/error.h"
#include "sim/spec/format.h"

#define LEAST_PERIOD_S 600
#define MOST_PERIOD_S (366 * 86400)

struct LiveSource {
    MeasureSource source;
    char *namespace_name;
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool read_period(MeasureSource *source, const CollectOptions *options, GError **error)
{
    const int64_t until_s =
        options->until_unix_s ? options->until_unix_s : g_get_real_time() / G_USEC_PER_SEC;
    if (!(options->since_s >= LEAST_PERIOD_S && options->since_s <= MOST_PERIOD_S)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "--since: found %s, expected %s to %s",
                    format_duration(options->since_s).text, format_duration(LEAST_PERIOD_S).text,
                    format_duration(MOST_PERIOD_S).text);
        return false;
    }
    source->to_unix_s = until_s / MEASURE_STEP_S * MEASURE_STEP_S;
    source->from_unix_s = source->to_unix_s - (int64_t)options->since_s / MEASURE_STEP_S * MEASURE_STEP_S;
    return true;
}

static bool read_cluster(MeasureSource *source, const char *label, GError **error)
{
    if (!label) {
        source->cluster = g_strdup("");
        return true;
    }
    if (!matches("^[a-zA-Z_]\\w*=[^\"~]", label)) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "--cluster-label: found \"%s\", expected NAME=VALUE without quotes, such as cluster=prod-eu",
            label);
        return false;
    }
    g_auto(GStrv) parts = g_strsplit(label, "=", 2);
    g_autofree char *matcher = promql_equals(parts[0], parts[1]);
    source->cluster = g_strconcat(matcher, ",", NULL);
    return true;
}

static bool read_requests_query(MeasureSource *source, const char *query, GError **error)
{
    if (!query) {
        return true;
    }
    /* A name with a colon is a recording rule, which is a rate already. */
    if (matches("^[a-zA-Z_]\\w*\\z", query)) {
        source->counter = g_strdup(query);
        return true;
    }
    if (matches("^[\\w:]+\\z", query) || (matches("(?<![\\w:\"])\\w+_(total|count)(?![\\w:])", query) &&
                                          !matches("(rate|increase)\\s*\\(", query))) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "--requests-query: expected a counter's name alone, or requests a second of one workload, "
            "such as rate(jobs_total{$pods}[$window]) or pod:jobs:rate2m{$pods}");
        return false;
    }
    source->requests_query = g_strdup(query);
    return true;
}

LiveSource *live_source_open(const CollectOptions *options, GError **error)
{
    g_autoptr(LiveSource) collector = g_new0(LiveSource, 1);
    collector->namespace_name = g_strdup(options->namespace_name ? options->namespace_name : "default");
    MeasureSource *source = &collector->source;
    if (!read_period(source, options, error) || !read_cluster(source, options->cluster_label, error) ||
        !read_requests_query(source, options->requests_query, error)) {
        return NULL;
    }
    source->client = http_client_new(options, error);
    return source->client && query_check_server(source->client, error) ? g_steal_pointer(&collector) : NULL;
}

void live_source_close(LiveSource *collector)
{
    g_clear_pointer(&collector->source.client, http_client_free);
    g_free(collector->source.cluster);
    g_free(collector->source.counter);
    g_free(collector->source.requests_query);
    g_free(collector->namespace_name);
    g_free(collector);
}

const char *live_source_url(const LiveSource *collector)
{
    return http_client_url(collector->source.client);
}

Collected *live_source_fetch(LiveSource *collector, const CollectTarget *target, GError **error)
{
    CollectTarget placed = *target;
    if (!placed.namespace_name || !*placed.namespace_name) {
        placed.namespace_name = collector->namespace_name;
    }
    return measure_workload(&collector->source, &placed, error);
}
