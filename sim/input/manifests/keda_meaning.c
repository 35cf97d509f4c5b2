#include "sim/input/manifests/keda_meaning.h"

#include "sim/input/document/field.h"
#include "sim/input/manifests/slot_metric.h"
#include "sim/spec/format.h"

#define BROKERS "queue|kafka|stream|redis|nats|stan|pulsar|mq|eventhub|solace|beanstalk|nsq|pubsub|tasks"
#define NUMBER "((?:\\d+\\.?\\d*|\\.\\d+)(?:e[-+]?\\d+)?)"
#define RATE "(rate|increase)\\s*\\("
#define NAMED_RATE "rate$|per_?second|rps|qps|request_?count"

static bool matches(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* The pattern's first group as seconds, or as a plain number. */
static double stat_in(const char *text, const char *pattern, double fallback)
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
    const double stat = field_seconds(&field, fallback);
    return stat > 0 && stat < 1e9 ? stat : fallback;
}

static char *without(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL);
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
    return without(value_string(value_get(metadata, *keys)),
                   "\\{(\"[^\"]*\"|[^}\"])*\\}|\\bor\\s+(on\\s*\\(\\s*\\)\\s*)?vector\\s*\\(0\\)");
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
    if (matches(text, RATE "|" NAMED_RATE)) {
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
        return stat_in(period ? period : "", "(.+)", 60);
    }
    return 1;
}

/* Cuts every `* 60`, `/ 100` and `60 *` out of the text, and gives their product. */
static double take_factors(char *text)
{
    g_autoptr(GRegex) regex = g_regex_new("(?|([*/])\\s*" NUMBER "(?![\\w.])|()(?<![\\w.])" NUMBER "\\s*\\*)",
                                          G_REGEX_CASELESS, 0, NULL);
    double product = 1;
    for (;;) {
        g_autoptr(GMatchInfo) match = NULL;
        int start, end;
        if (!g_regex_match(regex, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, &end)) {
            return product;
        }
        g_autofree char *digits = g_match_info_fetch(match, 2);
        const double factor = g_ascii_strtod(digits, NULL);
        product = text[start] == '/' ? product / factor : product * factor;
        for (int i = start; i < end; i++) {
            text[i] = ' ';
        }
    }
}

/* `text` has neither labels nor factors. */
static const char *doubt_of_promql(const char *text, const char *query, Signal signal)
{
    g_autofree char *rest = without(text, "_sum\\b[^-+*/]*/(?=[^-+*/]*_count\\b)");
    if (matches(rest, "[-+*/%^<>=]|\\b(and|or|unless|offset)\\b")) {
        return "it has arithmetic other than a constant factor";
    }
    if ((signal == SIGNAL_RPS || signal == SIGNAL_INFLIGHT) && matches(text, "\\b(avg|min|max)\\b")) {
        return "it gives one series' share, such as a mean per pod, and not the total";
    }
    if (matches(text, "\\b(?!(sum|avg|min|max|i?rate|increase|histogram_quantile|by|without|round|ceil|"
                      "scalar)\\b)\\w+\\s*\\(")) {
        return "it has a function that is not modelled";
    }
    if (signal == SIGNAL_RPS &&
        matches(query, "[{,]\\s*(\\w*(code|status|status_class|error|outcome)|le)\\s*[=!]")) {
        return "it counts only requests with some outcomes";
    }
    return NULL;
}

static const char *doubt_of(const char *text, const char *promql, Signal signal)
{
    const bool counts_requests = matches(text, "req|http|rpc|calls|hits|queries|" NAMED_RATE) &&
                                 !matches(text, "cpu|gpu|memory|bytes|error|fail|_sum\\b");
    if (signal == SIGNAL_RPS && !counts_requests) {
        return "it names no count of all requests, no backlog and no latency";
    }
    if (promql && signal == SIGNAL_RPS && !matches(text, RATE "|rate|" NAMED_RATE)) {
        return "it takes no rate";
    }
    return promql ? doubt_of_promql(text, promql, signal) : NULL;
}

void keda_meaning_guess(Spec *spec, const Value *entry, const char *threshold_key, double target,
                        KedaTrigger *trigger)
{
    g_autofree char *text = telling_text(entry, threshold_key);
    const double window_s = CLAMP(stat_in(text, "\\[(\\w+)[]:]", 60), 1, time_to_s(DAY_MS));
    const bool scraped = g_strcmp0(value_string(value_get(entry, "type")), "prometheus") == 0;
    const double factor = take_factors(text);
    const bool usable = factor >= 1e-9 && factor <= 1e9;
    MetricSource *source = &trigger->presumed;
    *source = (MetricSource){.signal = signal_of(text, entry),
                             .scale = usable ? factor : 1,
                             .scrape_period_ms = scraped ? 15 * SECOND_MS : 0,
                             .window_ms = time_from_s(window_s),
                             .assumed = true};
    const char *promql = scraped ? value_string(value_get(value_get(entry, "metadata"), "query")) : NULL;
    if (!keda_meaning_is_broker(entry) && !matches(text, "cpu|memory|disk")) {
        slot_metric_guess(text, target, source);
    }
    trigger->doubt = usable ? doubt_of(text, promql, source->signal) : "its factor is out of range";
    /* Requests that wait in a server, as in vllm:num_requests_waiting, were sent to it. */
    trigger->suggests_queue = source->signal == SIGNAL_BACKLOG && !matches(text, "request|http");
    const char *what = source->signal == SIGNAL_BACKLOG ? "the backlog" : "the requests in flight";
    if (source->signal == SIGNAL_RPS) {
        const double per_s = period_s(text, value_get(entry, "metadata"), window_s);
        const char *times = source->scale == 1 ? "" : spec_printf(spec, " times %g", source->scale);
        source->scale *= per_s;
        what = spec_printf(spec, "the requests per %s%s, over %s",
                           per_s == 1 ? "second" : format_duration(per_s).text, times,
                           format_duration(window_s).text);
    } else if (source->signal == SIGNAL_LATENCY) {
        source->scale *= matches(text, "_ms|milli") ? 1000 : 1;
        what = spec_printf(spec, "the mean latency%s in units of %gs, over %s",
                           matches(text, "quantile") ? " (a quantile would be higher)" : "",
                           1 / source->scale, format_duration(window_s).text);
    } else if (source->scale != 1) {
        what = spec_printf(spec, "%s times %g", what, source->scale);
    }
    trigger->meaning = spec_printf(spec, "%s%s", what, scraped ? ", scraped every 15s" : "");
}
