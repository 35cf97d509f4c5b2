#include "sim/input/scenario/metric_sources.h"

#include <string.h>

#include "sim/input/lua/function.h"
#include "sim/input/scenario/keys/scenario_keys.h"

const char *const SIGNAL_NAMES[] = {"rps", "inflight", "backlog", "worker_utilization", "latency", NULL};

typedef struct {
    const char *const *fragments;
    Signal signal;
    const char *remark;
} Guess;

#define RPS_REMARK "requests a second, over 1m"

/* The first that fits counts. */
static const Guess GUESSES[] = {
    {FIELD_WORDS("per_second", "per-second", "persecond", "rps", "qps"), SIGNAL_RPS, RPS_REMARK},
    {FIELD_WORDS("latency", "duration", "response_time", "response-time", "responsetime"), SIGNAL_LATENCY,
     "the mean latency in seconds, over 1m"},
    {FIELD_WORDS("queue", "backlog", "_lag", "-lag", "pending", "waiting", "messages"), SIGNAL_BACKLOG,
     "the requests that wait"},
    {FIELD_WORDS("utilization", "utilisation", "busy", "saturation"), SIGNAL_WORKER_UTILIZATION,
     "the fraction of workers that are busy"},
    {FIELD_WORDS("flight", "concurren", "active", "connections", "progress", "running"), SIGNAL_INFLIGHT,
     "the requests in flight"},
    {FIELD_WORDS(""), SIGNAL_RPS, RPS_REMARK},
};

static const MetricSource DEFAULT_SOURCE = {
    .scale = 1, .scrape_period_ms = 15 * SECOND_MS, .window_ms = MINUTE_MS};

bool metric_sources_has(const WorkloadSpec *workload, const char *name)
{
    for (size_t i = 0; i < workload->hpa_count; i++) {
        const HpaSpec *hpa = &workload->hpas[i].spec;
        for (size_t m = 0; m < hpa->metric_count; m++) {
            if (!hpa_metric_is_resource(&hpa->metrics[m]) && strcmp(hpa->metrics[m].name, name) == 0) {
                return true;
            }
        }
    }
    return false;
}

static bool mentions(const char *name, const char *const *fragments)
{
    while (*fragments && !strstr(name, *fragments)) {
        fragments++;
    }
    return *fragments != NULL;
}

static const Guess *guess_of(const HpaMetric *metric)
{
    g_autofree char *name = g_ascii_strdown(metric->name, -1);
    const Guess *guess = GUESSES;
    while (!mentions(name, guess->fragments)) {
        guess++;
    }
    return guess;
}

bool metric_sources_suggests_queue(const HpaMetric *metric)
{
    g_autofree char *name = g_ascii_strdown(metric->name, -1);
    return metric->source == HPA_SOURCE_EXTERNAL && guess_of(metric)->signal == SIGNAL_BACKLOG &&
           !mentions(name, FIELD_WORDS("request", "http"));
}

static const char *guess_source(const HpaMetric *metric, const ServerModel *model, MetricSource *source)
{
    g_autofree char *name = g_ascii_strdown(metric->name, -1);
    const Guess *guess = guess_of(metric);
    source->assumed = true;
    source->signal = guess->signal;
    const bool names_nothing = guess == &GUESSES[G_N_ELEMENTS(GUESSES) - 1];
    if (model->kind == SERVER_QUEUE && (names_nothing || guess->signal == SIGNAL_BACKLOG)) {
        source->signal = SIGNAL_BACKLOG;
        return "the jobs that are not finished";
    }
    if (guess->signal == SIGNAL_LATENCY && mentions(name, FIELD_WORDS("_ms", "-ms", "milli"))) {
        source->scale = 1000;
        return "the mean latency in ms, over 1m";
    }
    if (guess->signal == SIGNAL_WORKER_UTILIZATION && model->workers == SERVER_UNLIMITED) {
        source->signal = SIGNAL_INFLIGHT;
        return "the requests in flight";
    }
    if (guess->signal == SIGNAL_WORKER_UTILIZATION && metric->target > 1000) { /* over 1, in thousandths */
        source->scale = 100;
        return "the percentage of workers that are busy";
    }
    return guess->remark;
}

static MetricSource read_source(Spec *spec, const Field *entry, const ServerModel *model)
{
    MetricSource source = DEFAULT_SOURCE;
    const bool detailed = value_kind(entry->value) == VALUE_MAP;
    if (detailed) {
        keys_read(&METRIC_KEYS, entry, &source);
        if (source.scrape_period_ms > 0 && source.scrape_period_ms < SECOND_MS) {
            const Field period = field_get(entry, "scrape_period");
            field_expected(&period, "0, or a duration of at least 1s");
        }
    }
    const Field what = detailed ? field_require(entry, "source") : *entry;
    source.script = function_script(what.value);
    if (source.script) {
        spec_own(spec, (void *)value_ref(what.value), (GDestroyNotify)value_unref);
    }
    source.signal = source.script ? SIGNAL_SCRIPT : (Signal)field_choice(&what, SIGNAL_RPS, SIGNAL_NAMES);
    if (source.signal == SIGNAL_WORKER_UTILIZATION && model->workers == SERVER_UNLIMITED) {
        field_fail(&what, "worker_utilization needs the app's `workers`, which is unlimited");
    }
    return source;
}

static const char *defaults_of(const MetricSource *source, const Field *entry)
{
    const bool windowed = source->signal == SIGNAL_RPS || source->signal == SIGNAL_LATENCY;
    const bool has_window = value_get(entry->value, "window") != NULL;
    if (has_window && !windowed) {
        return "`window` has no effect, as it applies only to rps and latency";
    }
    if (!value_get(entry->value, "scrape_period")) {
        return windowed && !has_window ? "scraped every 15s, over a window of 1m" : "scraped every 15s";
    }
    return windowed && !has_window ? "over a window of 1m" : NULL;
}

/* It comes first, as every result of the run depends on it. */
static void admit_doubt(Spec *spec, const WorkloadSpec *workload, const char *name,
                        const PresumedMetric *presumed)
{
    g_ptr_array_insert(
        spec->assumptions, 0,
        g_strdup_printf("%s: what %s measures is not understood, as %s. The run takes %s instead, so its "
                        "replicas may be far off. Say what it measures with app.metrics.%s.",
                        workload->name, name, presumed->doubt, presumed->meaning, name));
    spec_weigh(spec, spec->assumptions->pdata[0], ASSUMPTION_OMISSION);
}

/* From the entry, else from the HPA's owner, else by a guess. Returns what is assumed, or NULL. */
static const char *settle_source(Spec *spec, WorkloadSpec *workload, const AttachedHpa *hpa, size_t index,
                                 const Field *entry, MetricSource *source)
{
    const ServerModel *model = &workload->app.model;
    const HpaMetric *metric = &hpa->spec.metrics[index];
    const PresumedMetric presumed =
        hpa->owner->presumed_metric ? hpa->owner->presumed_metric(workload, index) : (PresumedMetric){0};
    if (presumed.doubt && !field_present(entry)) {
        *source = presumed.source;
        admit_doubt(spec, workload, metric->name, &presumed);
        return NULL;
    }
    if (presumed.meaning && (!field_present(entry) || presumed.certain)) {
        *source = presumed.source;
        return presumed.certain
                   ? presumed.meaning
                   : spec_printf(spec, "taken to be %s (app.metrics.%s)", presumed.meaning, metric->name);
    }
    if (field_present(entry)) {
        *source = read_source(spec, entry, model);
        return defaults_of(source, entry);
    }
    return spec_printf(spec, "taken to be %s, scraped every 15s (app.metrics)",
                       guess_source(metric, model, source));
}

void metric_sources_read(Spec *spec, WorkloadSpec *workload, const Field *app, Remarks *remarks)
{
    const Field entries = field_get(app, "metrics");
    const ServerModel *model = &workload->app.model;
    /* An entry may be meant for another policy's autoscaler; its mistakes should show under this one too. */
    for (size_t i = 0; i < field_key_count(&entries); i++) {
        const Field entry = field_at(&entries, i);
        read_source(spec, &entry, model);
    }
    for (size_t i = 0; i < workload->hpa_count; i++) {
        if (workload->hpas[i].sources) { /* its owner has given them */
            continue;
        }
        const HpaSpec *hpa = &workload->hpas[i].spec;
        MetricSource *sources = spec_alloc(spec, MetricSource, hpa->metric_count);
        workload->hpas[i].sources = sources;
        for (size_t m = 0; m < hpa->metric_count; m++) {
            const HpaMetric *metric = &hpa->metrics[m];
            sources[m] = DEFAULT_SOURCE;
            if (hpa_metric_is_resource(metric)) {
                continue;
            }
            const Field entry = field_get(&entries, metric->name);
            const char *remark = settle_source(spec, workload, &workload->hpas[i], m, &entry, &sources[m]);
            if (remark) {
                const char *subject = spec->workload_count > 1
                                          ? spec_printf(spec, "%s of %s", metric->name, workload->name)
                                          : metric->name;
                remarks_add(remarks, subject, remark);
            }
        }
    }
}
