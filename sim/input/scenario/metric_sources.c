#include "sim/input/scenario/metric_sources.h"

#include <string.h>

#include "sim/input/lua/function.h"
#include "sim/input/manifests/slot_metric.h"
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
    for (size_t i = 0; workload->keda && i < workload->keda->terms.count; i++) {
        if (strcmp(workload->keda->terms.metrics[i].name, name) == 0) {
            return true;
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
    spec_not_modelled(
        spec, workload->name, spec_printf(spec, "the metric %s", name),
        spec_printf(spec, "%s; say what it measures with app.metrics.%s", presumed->doubt, name));
}

/* Completes a guess of slot_metric_guess, now that the workers are known. */
static void fit_to_workers(Spec *spec, const ServerModel *model, bool per_pod, PresumedMetric *presumed)
{
    MetricSource *source = &presumed->source;
    const bool summed = source->over_pods == OVER_PODS_SUM;
    const char *over = per_pod ? "" : summed ? ", summed over the pods" : ", as a mean over the pods";
    const bool counts = source->counts_slots;
    source->counts_slots = false;
    if (model->workers == SERVER_UNLIMITED) {
        source->signal = SIGNAL_INFLIGHT;
        source->needs_pods = !summed;
        presumed->meaning = spec_printf(spec, "the requests in flight%s", over);
        if (!counts && !presumed->doubt) {
            presumed->doubt = "it is a share, and app.workers does not say how many requests fill a pod";
        }
        return;
    }
    source->scale *= counts ? model->workers : 1;
    presumed->meaning = spec_printf(spec, "the %s of workers that are busy (at most %g in a pod)%s",
                                    counts                 ? "number"
                                    : source->scale == 100 ? "percentage"
                                    : source->scale == 1   ? "fraction"
                                                           : "share",
                                    source->scale, over);
}

static PresumedMetric guess_by_name(const HpaMetric *metric, const ServerModel *model)
{
    PresumedMetric guess = {.source = DEFAULT_SOURCE};
    guess.source.assumed = true;
    /* A name that speaks of a rate, a latency or a backlog is one. */
    const bool says_more = guess_of(metric)->signal != SIGNAL_INFLIGHT && **guess_of(metric)->fragments;
    if (says_more || !slot_metric_guess(metric->name, (double)metric->target / 1000, &guess.source)) {
        guess.meaning = guess_source(metric, model, &guess.source);
    }
    return guess;
}

typedef struct {
    Spec *spec;
    WorkloadSpec *workload;
    const Field *entries;
    Remarks *remarks;
} SourceReader;

/* From the scenario, else as presumed, else by its name. Returns what is assumed, or NULL. */
static const char *choose_source(const SourceReader *reader, const HpaMetric *metric, PresumedMetric presumed,
                                 MetricSource *source)
{
    Spec *spec = reader->spec;
    const ServerModel *model = &reader->workload->app.model;
    const Field entry = field_get(reader->entries, metric->name);
    const bool by_name = !presumed.meaning;
    presumed = by_name ? guess_by_name(metric, model) : presumed;
    if (presumed.source.signal == SIGNAL_WORKER_UTILIZATION) {
        fit_to_workers(spec, model, metric->source == HPA_SOURCE_PODS, &presumed);
    }
    if (field_present(&entry) && !presumed.certain) {
        *source = read_source(spec, &entry, model);
        if (!by_name && source->signal == presumed.source.signal) { /* the query's avg or sum still holds */
            source->over_pods = presumed.source.over_pods;
            source->needs_pods |= presumed.source.needs_pods;
        }
        return defaults_of(source, &entry);
    }
    *source = presumed.source;
    if (presumed.doubt) {
        admit_doubt(spec, reader->workload, metric->name, &presumed);
        return NULL;
    }
    if (by_name) {
        return spec_printf(spec, "taken to be %s, scraped every 15s (app.metrics)", presumed.meaning);
    }
    return presumed.certain
               ? presumed.meaning
               : spec_printf(spec, "taken to be %s (app.metrics.%s)", presumed.meaning, metric->name);
}

static MetricSource settle_source(const SourceReader *reader, const HpaMetric *metric,
                                  PresumedMetric presumed)
{
    MetricSource source;
    const char *remark = choose_source(reader, metric, presumed, &source);
    if (remark) {
        const char *subject =
            reader->spec->workload_count > 1
                ? spec_printf(reader->spec, "%s of %s", metric->name, reader->workload->name)
                : metric->name;
        remarks_add(reader->remarks, subject, remark);
    }
    return source;
}

static bool is_presumed(const SourceReader *reader, const KedaTriggerList *terms, size_t index)
{
    const Field entry = field_get(reader->entries, terms->metrics[index].name);
    return terms->triggers[index].kind == KEDA_TRIGGER_EXTERNAL && !field_present(&entry);
}

/* Two triggers rarely measure the same, and a formula over them would count the whole load twice. */
static void doubt_twin_terms(const SourceReader *reader, const KedaTriggerList *terms)
{
    for (size_t b = 1; b < terms->count; b++) {
        for (size_t a = 0; a < b; a++) {
            const Signal signal = terms->sources[a].signal;
            if (signal == terms->sources[b].signal && signal < G_N_ELEMENTS(SIGNAL_NAMES) - 1 &&
                is_presumed(reader, terms, a) && is_presumed(reader, terms, b)) {
                const char *first = terms->metrics[a].name, *second = terms->metrics[b].name;
                spec_not_modelled(
                    reader->spec, reader->workload->name, "formula triggers",
                    spec_printf(reader->spec,
                                "%s and %s are each taken to be the whole %s; say what each "
                                "measures, as in app.metrics.%s = { source = \"%s\", scale = 0.5 }",
                                first, second, SIGNAL_NAMES[signal], first, SIGNAL_NAMES[signal]));
                return;
            }
        }
    }
}

/* A formula's terms each have a source, unless the scenario gives one for the whole. */
static MetricSource settle_composite(const SourceReader *reader, const HpaMetric *metric)
{
    Spec *spec = reader->spec;
    KedaSpec *keda = reader->workload->keda;
    const Field entry = field_get(reader->entries, metric->name);
    if (field_present(&entry)) {
        keda->formula = NULL;
        return settle_source(reader, metric, (PresumedMetric){0});
    }
    MetricSource *sources = spec_alloc(spec, MetricSource, keda->terms.count);
    keda->terms.sources = sources;
    const MetricSource *first = &DEFAULT_SOURCE;
    for (size_t i = 0; i < keda->terms.count; i++) {
        sources[i] =
            settle_source(reader, &keda->terms.metrics[i], keda_presumed_metric(&keda->terms.triggers[i]));
        first = first == &DEFAULT_SOURCE && sources[i].signal != SIGNAL_SCHEDULE ? &sources[i] : first;
    }
    if (keda->formula) {
        doubt_twin_terms(reader, &keda->terms);
        return keda->triggers[keda->composite].presumed;
    }
    spec_not_modelled(spec, reader->workload->name, "scalingModifiers.formula",
                      spec_printf(spec,
                                  "it %s, so the run reads one trigger instead; a function under "
                                  "app.metrics.composite-metric can stand in for it",
                                  keda->formula_problem));
    return *first;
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
    const SourceReader reader = {spec, workload, &entries, remarks};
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
            const Autoscaler *owner = workload->hpas[i].owner;
            const PresumedMetric presumed =
                owner->presumed_metric ? owner->presumed_metric(workload, m) : (PresumedMetric){0};
            sources[m] = presumed.source.signal == SIGNAL_FORMULA ? settle_composite(&reader, metric)
                                                                  : settle_source(&reader, metric, presumed);
        }
    }
}
