#include "sim/input/keda_meaning.h"

#include "sim/input/field.h"
#include "sim/spec/words.h"

#define BROKERS "queue|kafka|stream|redis|nats|stan|pulsar|mq|eventhub|solace|beanstalk|nsq|pubsub|tasks"

static bool matches(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* The pattern's first group as seconds, or as a plain number. */
static double figure_in(const char *text, const char *pattern, double fallback)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match)) {
        return fallback;
    }
    g_autofree char *found = g_match_info_fetch(match, 1);
    g_autoptr(Value) value = value_new_string((Origin){"", 0}, found);
    g_autoptr(GError) ignored = NULL;
    const Field field = field_root(value, NULL, &ignored);
    const double figure = field_seconds(&field, fallback);
    return figure > 0 && figure < 1e9 ? figure : fallback;
}

/* Label values, such as a namespace called "queue", say nothing of what is measured. */
static char *telling_text(const Value *entry, const char *threshold_key)
{
    const Value *metadata = value_get(entry, "metadata");
    const char *const *keys =
        FIELD_WORDS("query", "expression", "nrql", "mode", "metricName", "valueLocation");
    while (*keys && !value_string(value_get(metadata, *keys))) {
        keys++;
    }
    if (!*keys) {
        return g_strjoin(" ", threshold_key, value_string(value_get(entry, "type")), NULL);
    }
    g_autoptr(GRegex) labels = g_regex_new("\\{[^}]*\\}", 0, 0, NULL);
    return g_regex_replace_literal(labels, value_string(value_get(metadata, *keys)), -1, 0, "", 0, NULL);
}

bool keda_meaning_is_broker(const Value *entry)
{
    const char *type = value_string(value_get(entry, "type"));
    return type && matches(type, BROKERS);
}

static Signal signal_of(const char *text, const Value *entry)
{
    if (matches(text, "histogram_quantile|_sum\\b.*/.*_count\\b")) {
        return SIGNAL_LATENCY;
    }
    if (matches(text, "(rate|increase)\\s*\\(|rate$|per_?second|rps|qps|request_?count")) {
        return SIGNAL_RPS;
    }
    if (matches(text, "latency|duration|response_?time|(_age|Time)\\b|AgeOf")) {
        return SIGNAL_LATENCY;
    }
    if (matches(text, "backlog|lag\\b|pending|waiting|messages|jobs|\\bselect\\b.*\\bfrom\\b|" BROKERS) ||
        keda_meaning_is_broker(entry)) {
        return SIGNAL_BACKLOG;
    }
    return matches(text, "flight|concurren|active|connections|progress|running|busy") ? SIGNAL_INFLIGHT
                                                                                      : SIGNAL_RPS;
}

/* Of a count of requests: the seconds that it covers. */
static double period_s(const char *text, const Value *metadata, double window_s)
{
    if (matches(text, "increase\\s*\\(")) {
        return window_s;
    }
    if (matches(text, "request_?count") && !matches(text, "rate\\s*\\(")) {
        const char *period = value_string(value_get(metadata, "metricStatPeriod"));
        return figure_in(period ? period : "", "(.+)", 60);
    }
    return 1;
}

void keda_meaning_guess(Spec *spec, const Value *entry, const char *threshold_key, KedaTrigger *trigger)
{
    g_autofree char *text = telling_text(entry, threshold_key);
    const double window_s = CLAMP(figure_in(text, "\\[(\\w+)[]:]", 60), 1, time_to_s(DAY_MS));
    const bool scraped = g_strcmp0(value_string(value_get(entry, "type")), "prometheus") == 0;
    MetricSource *source = &trigger->presumed;
    *source = (MetricSource){.signal = signal_of(text, entry),
                             .scale = figure_in(text, "\\*\\s*([0-9.]+)[\\s)]*$", 1),
                             .scrape_period_ms = scraped ? 15 * SECOND_MS : 0,
                             .window_ms = time_from_s(window_s),
                             .assumed = true};
    const char *what = source->signal == SIGNAL_BACKLOG ? "the backlog" : "the requests in flight";
    if (source->signal == SIGNAL_RPS) {
        source->scale *= period_s(text, value_get(entry, "metadata"), window_s);
        what = spec_printf(spec, "the requests per %s, over %s",
                           source->scale == 1 ? "second" : words_duration(source->scale).text,
                           words_duration(window_s).text);
    } else if (source->signal == SIGNAL_LATENCY) {
        source->scale *= matches(text, "_ms|milli") ? 1000 : 1;
        what = spec_printf(spec, "the mean latency%s in units of %gs, over %s",
                           matches(text, "quantile") ? " (a quantile would be higher)" : "",
                           1 / source->scale, words_duration(window_s).text);
    } else if (source->scale != 1) {
        what = spec_printf(spec, "%s times %g", what, source->scale);
    }
    trigger->meaning = spec_printf(spec, "%s%s", what, scraped ? ", scraped every 15s" : "");
}
