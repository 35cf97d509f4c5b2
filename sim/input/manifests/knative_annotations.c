#include "sim/input/manifests/knative_annotations.h"

#include <string.h>

#include "sim/input/document/json.h"
#include "sim/input/document/number_text.h"
#include "sim/input/document/suggest.h"
#include "sim/input/manifests/hpa_manifest.h"
#include "sim/spec/limits.h"

#define MOST_STAT 1e9
#define KPA_CLASS "kpa.autoscaling.knative.dev"
#define HPA_CLASS "hpa.autoscaling.knative.dev"

/* Each with its older spelling. */
static const Label NAMES[] = {
    {"class", NULL},
    {"metric", NULL},
    {"target", NULL},
    {"window", NULL},
    {"activation-scale", NULL},
    {"min-scale", "minScale"},
    {"max-scale", "maxScale"},
    {"initial-scale", "initialScale"},
    {"target-utilization-percentage", "targetUtilizationPercentage"},
    {"target-burst-capacity", "targetBurstCapacity"},
    {"panic-window-percentage", "panicWindowPercentage"},
    {"panic-threshold-percentage", "panicThresholdPercentage"},
    {"scale-down-delay", "scaleDownDelay"},
    {"scale-to-zero-pod-retention-period", "scaleToZeroPodRetentionPeriod"},
    {"metric-aggregation-algorithm", "metricAggregationAlgorithm"},
};

static const char *const CONFIG_KEYS[] = {"_example",
                                          "pod-autoscaler-class",
                                          "container-concurrency-target-default",
                                          "requests-per-second-target-default",
                                          "container-concurrency-target-percentage",
                                          "stable-window",
                                          "panic-window-percentage",
                                          "panic-threshold-percentage",
                                          "max-scale-up-rate",
                                          "max-scale-down-rate",
                                          "min-scale",
                                          "max-scale",
                                          "max-scale-limit",
                                          "initial-scale",
                                          "allow-zero-initial-scale",
                                          "scale-down-delay",
                                          "scale-to-zero-pod-retention-period",
                                          "enable-scale-to-zero",
                                          "scale-to-zero-grace-period",
                                          "target-burst-capacity",
                                          NULL};

typedef struct {
    Field annotations, config;
    bool has_webhook;
} Sources;

const char *knative_annotation_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        if (g_str_equal(name, NAMES[i].key) || g_strcmp0(name, NAMES[i].value) == 0) {
            return NAMES[i].key;
        }
    }
    return NULL;
}

bool knative_annotation_is_duration(const char *name)
{
    return g_strv_contains(FIELD_WORDS("window", "scale-down-delay", "scale-to-zero-pod-retention-period"),
                           name);
}

static void list_names(const char *names[static G_N_ELEMENTS(NAMES) + 1])
{
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        names[i] = NAMES[i].key;
    }
    names[G_N_ELEMENTS(NAMES)] = NULL;
}

char *knative_annotation_hint(const char *name)
{
    const char *names[G_N_ELEMENTS(NAMES) + 1];
    list_names(names);
    return suggest_text(name, names);
}

static const char *without_prefix(const char *key)
{
    return g_str_has_prefix(key, KNATIVE_PREFIX) ? key + strlen(KNATIVE_PREFIX) : NULL;
}

/* The annotation, else the ConfigMap's key; either may be NULL. The present spelling wins. */
static Field lookup(const Sources *from, const char *name, const char *config_key)
{
    Field found = field_get(&from->config, config_key ? config_key : "");
    for (size_t i = 0; name && i < field_key_count(&from->annotations); i++) {
        const Field item = field_at(&from->annotations, i);
        const char *written = without_prefix(item.key);
        if (written && field_present(&item) && g_strcmp0(knative_annotation_name(written), name) == 0) {
            found = item;
            if (g_str_equal(written, name)) {
                break;
            }
        }
    }
    return found;
}

static bool is_annotation(const Sources *from, const Field *field)
{
    return field->parent == &from->annotations;
}

static double number_in(Field field, double fallback, double least, double most)
{
    const char *text = field_string(&field, NULL);
    if (!text) {
        return fallback;
    }
    const double number = parse_number(text);
    if (strpbrk(text, " \t\r\n") || !(number >= least && number <= most)) {
        field_expected(&field, "a number from %.15g to %.15g", least, most);
        return fallback;
    }
    return number;
}

static int32_t pods_in(Field field, int32_t fallback, int32_t least, int32_t most)
{
    const char *text = field_string(&field, NULL);
    gint64 pods = fallback;
    if (text && !g_ascii_string_to_signed(text, 10, least, most, &pods, NULL)) {
        field_expected(&field, "a whole number from %d to %d", least, most);
        return fallback;
    }
    return (int32_t)pods;
}

/* As Go's time.ParseDuration takes it. */
static TimeMs duration_in(Field field, TimeMs fallback_ms, TimeMs least_ms, TimeMs most_ms)
{
    const char *text = field_string(&field, NULL);
    if (text && !g_regex_match_simple("^(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$", text,
                                      G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0)) {
        field_expected(&field, "a duration with a unit up to hours, such as \"30s\" or \"1h30m\"");
    }
    return field_duration(&field, fallback_ms, least_ms, most_ms);
}

static TimeMs whole_seconds_in(Field field, TimeMs fallback_ms, TimeMs least_ms, TimeMs most_ms)
{
    const TimeMs time_ms = duration_in(field, fallback_ms, least_ms, most_ms);
    if (time_ms % SECOND_MS != 0) {
        field_expected(&field, "whole seconds");
    }
    return time_ms;
}

static TimeMs window_in(Field field)
{
    return whole_seconds_in(field, MINUTE_MS, 6 * SECOND_MS, KNATIVE_LONGEST_WINDOW_S * SECOND_MS);
}

/* Only an annotation is held to an hour. */
static TimeMs longest_ms(const Sources *from, const Field *field)
{
    return is_annotation(from, field) ? HOUR_MS : LIMIT_DURATION_MS;
}

static int choice_in(Field field, int fallback, const char *const *choices)
{
    return field_choice(&field, fallback, choices);
}

/* As Go's strconv.ParseBool takes it. */
static bool flag_in(Field field, bool fallback)
{
    const int choice = field_choice(
        &field, fallback,
        FIELD_WORDS("false", "true", "False", "True", "FALSE", "TRUE", "f", "t", "F", "T", "0", "1"));
    return choice % 2 == 1;
}

static double rate_in(Field field, double fallback)
{
    const double rate = number_in(field, fallback, 1, MOST_STAT);
    if (rate == 1) {
        field_expected(&field, "more than 1");
    }
    return rate;
}

/* The webhook compares annotations with each other, and the ConfigMap's keys with each other. */
static void check_bounds(const Sources *from, const KnativeSpec *spec)
{
    const Field min = lookup(from, "min-scale", "min-scale"), max = lookup(from, "max-scale", "max-scale");
    const Field activation = lookup(from, "activation-scale", NULL);
    const int32_t limit = pods_in(lookup(from, NULL, "max-scale-limit"), 0, 0, INT32_MAX);
    const int32_t written_max = pods_in(max, 0, 0, INT32_MAX);
    if (limit > 0 && (written_max == 0 || written_max > limit)) {
        field_expected(&max, "1 to max-scale-limit, %d", limit);
    } else if (spec->max < spec->min && is_annotation(from, &min) == is_annotation(from, &max)) {
        field_expected(&max, "at least min-scale, %d, or 0 for no limit", spec->min);
    } else if (is_annotation(from, &max) && spec->max < spec->activation) {
        field_expected(&activation, "at most max-scale, %d", spec->max);
    } else if (field_present(&activation) && is_annotation(from, &min) && spec->activation < spec->min) {
        field_expected(&activation, "at least min-scale, %d", spec->min);
    }
}

static void read_bounds(const Sources *from, KnativeSpec *spec)
{
    const bool may_start_empty = flag_in(lookup(from, NULL, "allow-zero-initial-scale"), !from->has_webhook);
    spec->min = pods_in(lookup(from, "min-scale", "min-scale"), 0, 0, LIMIT_PODS);
    spec->max = pods_in(lookup(from, "max-scale", "max-scale"), 0, 0, INT32_MAX);
    spec->max = spec->max == 0 ? LIMIT_PODS : MIN(spec->max, LIMIT_PODS);
    spec->initial = pods_in(lookup(from, "initial-scale", "initial-scale"), 1, !may_start_empty, LIMIT_PODS);
    spec->activation =
        pods_in(lookup(from, "activation-scale", NULL), 1, from->has_webhook ? 2 : 0, LIMIT_PODS);
    spec->scales_to_zero = flag_in(lookup(from, NULL, "enable-scale-to-zero"), true);
    if (from->has_webhook) {
        check_bounds(from, spec);
    }
}

/* The webhook holds only its own class to the two metrics that it knows. */
static KnativeMetric read_metric(const Sources *from, bool own_class)
{
    const Field metric = lookup(from, "metric", NULL);
    if (own_class && from->has_webhook) {
        return (KnativeMetric)choice_in(metric, 0, FIELD_WORDS("concurrency", "rps"));
    }
    return g_str_equal(field_string(&metric, ""), "rps") ? KNATIVE_RPS : KNATIVE_CONCURRENCY;
}

static void read_target(const Sources *from, int32_t container_concurrency, KnativeSpec *spec)
{
    const bool rps = spec->metric == KNATIVE_RPS;
    const bool limited = !rps && container_concurrency > 0;
    const char *usual_key =
        rps ? "requests-per-second-target-default" : "container-concurrency-target-default";
    const double usual = number_in(lookup(from, NULL, usual_key), rps ? 200 : 100, 0.01, MOST_STAT);
    spec->capacity =
        number_in(lookup(from, "target", NULL), limited ? container_concurrency : usual, 0.01, MOST_STAT);
    spec->capacity = limited ? fmin(spec->capacity, container_concurrency) : spec->capacity;
    /* The ConfigMap takes a fraction as well. */
    const double share =
        number_in(lookup(from, NULL, "container-concurrency-target-percentage"), 70, 0.01, 100);
    const double percent = rps ? 70 : share > 1 ? share : 100 * share;
    spec->utilization = number_in(lookup(from, "target-utilization-percentage", NULL), percent, 1, 100) / 100;
}

/* The webhook checks the name only if an annotation names the class. */
static bool is_weighted(const Sources *from)
{
    const Field algorithm = lookup(from, "metric-aggregation-algorithm", NULL),
                class = lookup(from, "class", NULL);
    const char *const *names = FIELD_WORDS("linear", "weighted-exponential", "weightedExponential");
    const char *name = field_string(&algorithm, "");
    if (*name && g_str_equal(field_string(&class, ""), KPA_CLASS)) {
        choice_in(algorithm, 0, names);
    }
    return g_strv_contains(names + 1, name);
}

static void read_pace(const Sources *from, KnativeSpec *spec)
{
    const Field threshold = lookup(from, "panic-threshold-percentage", "panic-threshold-percentage");
    const Field delay = lookup(from, "scale-down-delay", "scale-down-delay");
    const Field retention =
        lookup(from, "scale-to-zero-pod-retention-period", "scale-to-zero-pod-retention-period");
    const Field burst = lookup(from, "target-burst-capacity", "target-burst-capacity");
    const Field deadline = field_get(&from->annotations, "serving.knative.dev/progress-deadline");
    spec->window_ms = window_in(lookup(from, "window", "stable-window"));
    spec->panic_window_share =
        number_in(lookup(from, "panic-window-percentage", "panic-window-percentage"), 10, 1, 100) / 100;
    const bool bounded = is_annotation(from, &threshold);
    spec->panic_threshold = number_in(threshold, 200, bounded ? 110 : 0, bounded ? 1000 : MOST_STAT) / 100;
    spec->up_rate = rate_in(lookup(from, NULL, "max-scale-up-rate"), 1000);
    spec->down_rate = rate_in(lookup(from, NULL, "max-scale-down-rate"), 2);
    spec->scale_down_delay_ms = whole_seconds_in(delay, 0, 0, longest_ms(from, &delay));
    spec->retention_ms = duration_in(retention, 0, 0, longest_ms(from, &retention));
    spec->grace_ms =
        duration_in(lookup(from, NULL, "scale-to-zero-grace-period"), 30 * SECOND_MS, 1, LIMIT_DURATION_MS);
    spec->progress_deadline_ms = whole_seconds_in(deadline, 10 * MINUTE_MS, 0, LIMIT_DURATION_MS);
    spec->weighted = is_weighted(from);
    spec->burst_capacity = number_in(burst, 211, -1, MOST_STAT);
    if (spec->burst_capacity < 0 && spec->burst_capacity != -1) {
        field_expected(&burst, "-1, or 0 or more");
    }
}

static const char *read_class(const Sources *from)
{
    const Field class = lookup(from, "class", "pod-autoscaler-class");
    const char *name = field_string(&class, KPA_CLASS);
    if (from->has_webhook && is_annotation(from, &class) && g_str_has_suffix(name, ".knative.dev")) {
        choice_in(class, 0, FIELD_WORDS(KPA_CLASS, HPA_CLASS));
    }
    return name;
}

/* Without a target there is none, and the API server makes that 80% of CPU. */
static json_t *hpa_metrics(const Sources *from)
{
    const Field metric = lookup(from, "metric", NULL);
    const char *name = field_string(&metric, "cpu");
    /* MakeHPA rounds a percentage up, and truncates the others; the API server refuses a target of 0. */
    const bool is_cpu = g_str_equal(name, "cpu");
    const double written = number_in(lookup(from, "target", NULL), 0, is_cpu ? 0.01 : 1, MOST_STAT);
    const double target = is_cpu ? ceil(written) : floor(written);
    if (!g_regex_match_simple("^[a-zA-Z0-9_.:-]+$", name, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0)) {
        field_expected(&metric, "cpu, memory or the name of a metric of pods");
    }
    if (target == 0) {
        return NULL;
    }
    if (is_cpu) {
        return json_pack("[{ss s{ss s{ss sf}}}]", "type", "Resource", "resource", "name", name, "target",
                         "type", "Utilization", "averageUtilization", target);
    }
    if (g_str_equal(name, "memory")) {
        return json_pack("[{ss s{ss s{ss so}}}]", "type", "Resource", "resource", "name", name, "target",
                         "type", "AverageValue", "averageValue", json_sprintf("%.0fMi", target));
    }
    return json_pack("[{ss s{s{ss} s{ss sf}}}]", "type", "Pods", "pods", "metric", "name", name, "target",
                     "type", "AverageValue", "averageValue", target);
}

static json_t *hpa_behavior(Field window)
{
    const char *const key = "stabilizationWindowSeconds";
    const double window_s = time_to_s(window_in(window));
    return field_present(&window)
               ? json_pack("{s{sf} s{sf}}", "scaleUp", key, window_s, "scaleDown", key, window_s)
               : NULL;
}

static void attach_hpa(Reading *reading, const Sources *from, const KnativeSpec *bounds)
{
    WorkloadSpec *workload = reading->workload;
    const char *name = reading->manifest->name;
    g_autoptr(json_t) json =
        json_pack("{s{ss} s{s{ss ss ss} si si so* so*}}", "metadata", "name", name, "spec", "scaleTargetRef",
                  "apiVersion", "apps/v1", "kind", "Deployment", "name", name, "minReplicas",
                  MAX(bounds->min, 1), "maxReplicas", bounds->max, "metrics", hpa_metrics(from), "behavior",
                  hpa_behavior(lookup(from, "window", NULL)));
    g_autoptr(Value) made = json_to_value(json, value_origin(reading->manifest->object));
    const Field object = field_root(made, reading->manifest->label, from->annotations.error);
    AttachedHpa *hpa = &workload->hpas[workload->hpa_count++];
    *hpa = (AttachedHpa){.owner = &KNATIVE_AUTOSCALER, .origin = workload->origin};
    hpa_manifest_read(reading->spec, &object, &hpa->spec);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        const Field field = lookup(from, NAMES[i].key, NULL);
        if (!g_strv_contains(
                FIELD_WORDS("class", "metric", "target", "window", "min-scale", "max-scale", "initial-scale"),
                NAMES[i].key)) {
            reading_leave_out(reading, &field);
        }
    }
}

/* `place` is NULL for the revision's annotations, where known names work. */
static void find_ignored(Spec *spec, const Value *map, const char *place, GArray *ignored)
{
    const char *names[G_N_ELEMENTS(NAMES) + 1];
    list_names(names);
    for (size_t i = 0; value_kind(map) == VALUE_MAP && i < value_count(map); i++) {
        const char *name = without_prefix(value_key_at(map, i));
        const Value *value = value_at(map, i);
        const char *known = name ? knative_annotation_name(name) : NULL;
        if (name && value_string(value) && (place || !known)) {
            const IgnoredAnnotation item = {name, value_string(value),
                                            spec_own(spec, origin_text(value_origin(value)), g_free), place,
                                            known ? known : suggest_nearest(name, names)};
            g_array_append_val(ignored, item);
        }
    }
}

/* A copy elsewhere does no harm if the revision says the same. */
static bool is_in_force(const Value *annotations, const IgnoredAnnotation *item)
{
    for (size_t i = 0; item->meant && i < value_count(annotations); i++) {
        const char *name = without_prefix(value_key_at(annotations, i));
        if (name && g_strcmp0(knative_annotation_name(name), item->meant) == 0 &&
            g_strcmp0(value_string(value_at(annotations, i)), item->value) == 0) {
            return true;
        }
    }
    return false;
}

static void list_ignored(Spec *spec, const Value *own, const Value *revision, KnativeService *service)
{
    GArray *ignored = g_array_new(FALSE, FALSE, sizeof(IgnoredAnnotation));
    find_ignored(spec, value_get(own, "annotations"), "the Service's own annotations", ignored);
    find_ignored(spec, value_get(own, "labels"), "the Service's labels", ignored);
    find_ignored(spec, value_get(revision, "labels"), "the template's labels", ignored);
    find_ignored(spec, value_get(revision, "annotations"), NULL, ignored);
    for (guint i = ignored->len; i-- > 0;) {
        if (is_in_force(value_get(revision, "annotations"), &g_array_index(ignored, IgnoredAnnotation, i))) {
            g_array_remove_index(ignored, i);
        }
    }
    service->ignored_count = ignored->len;
    service->ignored = spec_own(spec, g_array_free(ignored, FALSE), g_free);
}

static void refuse_own_annotations(const Field *object)
{
    const Field metadata = field_get(object, "metadata");
    const Field annotations = field_get(&metadata, "annotations");
    for (size_t i = 0; i < field_key_count(&annotations); i++) {
        const Field item = field_at(&annotations, i);
        if (without_prefix(item.key)) {
            field_fail(
                &item,
                "Knative refuses it on the Service, expected it under spec.template.metadata.annotations");
        }
    }
}

void knative_annotations_read(Reading *reading, const Field *object, bool has_webhook,
                              KnativeService *service)
{
    const Field spec = field_get(object, "spec");
    const Field template = field_get(&spec, "template");
    const Field metadata = field_get(&template, "metadata");
    const Field config = reading->config ? manifest_field(reading->config, object->error)
                                         : field_root(NULL, NULL, object->error);
    const Sources from = {field_get(&metadata, "annotations"), field_get(&config, "data"), has_webhook};
    if (has_webhook) {
        refuse_own_annotations(object);
    }
    list_ignored(reading->spec, value_get(object->value, "metadata"), metadata.value, service);

    WorkloadSpec *workload = reading->workload;
    KnativeSpec *autoscaler = spec_alloc(reading->spec, KnativeSpec, 1);
    const char *class = read_class(&from);
    const bool by_hpa = g_str_equal(class, HPA_CLASS), own_class = g_str_equal(class, KPA_CLASS);
    autoscaler->metric = read_metric(&from, own_class);
    read_bounds(&from, autoscaler);
    read_target(&from, service->container_concurrency, autoscaler);
    read_pace(&from, autoscaler);
    if (!by_hpa && !own_class) {
        spec_not_modelled(reading->spec, workload->name, class,
                          "Knative's own autoscaler runs in place of this class");
    }
    if (autoscaler->min > autoscaler->max) {
        spec_not_modelled(reading->spec, workload->name, "min-scale above max-scale",
                          "the run keeps max-scale pods");
        autoscaler->min = autoscaler->max;
    }
    if (by_hpa) {
        attach_hpa(reading, &from, autoscaler);
        const Field metric = lookup(&from, "metric", NULL), target = lookup(&from, "target", NULL);
        service->ignores_metric =
            !field_present(&target) && !g_str_equal(field_string(&metric, "cpu"), "cpu");
    } else {
        service->autoscaler = autoscaler;
    }
    autoscaler_attach(workload, &KNATIVE_AUTOSCALER);
    workload->replicas = MIN(MAX(workload->range.min, autoscaler->initial), autoscaler->max);
    if (!by_hpa && !reading->config) {
        spec_assume(reading->spec,
                    "%s: Knative's defaults hold, as the ConfigMap config-autoscaler is not given.",
                    workload->name);
    }
}

void knative_config_read(Reading *reading, const Field *object)
{
    const Sources from = {field_root(NULL, NULL, object->error), field_get(object, "data"), true};
    KnativeSpec unused = {0};
    read_class(&from);
    read_bounds(&from, &unused);
    read_target(&from, 0, &unused);
    read_pace(&from, &unused);
    for (size_t i = 0; i < field_key_count(&from.config); i++) {
        const Field item = field_at(&from.config, i);
        if (!g_strv_contains(CONFIG_KEYS, item.key)) {
            reading_leave_out(reading, &item);
        }
    }
}
