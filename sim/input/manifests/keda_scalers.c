#include "sim/input/manifests/keda_scalers.h"

#include <string.h>

#include "sim/input/document/number_text.h"
#include "sim/input/document/suggest.h"
#include "sim/input/manifests/keda_meaning.h"
#include "sim/spec/limits.h"

typedef enum {
    READS_QUERY,      /* whatever its query or its name suggests */
    READS_UNFINISHED, /* jobs that wait or are being worked on */
    READS_WAITING,    /* jobs that no pod has taken */
} Reads;

typedef struct {
    const char *type;
    const char *threshold_key, *former_key, *activation_key;
    double threshold; /* the default; 0: required */
    bool whole;
    Reads reads;
} ScalerRow;

static const ScalerRow SCALERS[] = {
    {"aws-sqs-queue", "queueLength", NULL, "activationQueueLength", 5, true, READS_UNFINISHED},
    {"azure-servicebus", "messageCount", NULL, "activationMessageCount", 5, true, READS_UNFINISHED},
    {"gcp-pubsub", "value", "subscriptionSize", "activationValue", 10, false, READS_UNFINISHED},
    {"kafka", "lagThreshold", NULL, "activationLagThreshold", 10, true, READS_UNFINISHED},
    {"postgresql", "targetQueryValue", NULL, "activationTargetQueryValue", 0, false, READS_QUERY},
    {"prometheus", "threshold", NULL, "activationThreshold", 0, false, READS_QUERY},
    {"rabbitmq", "value", "queueLength", "activationValue", 20, false, READS_WAITING},
    {"redis", "listLength", NULL, "activationListLength", 5, true, READS_WAITING},
};

#define LARGEST_THRESHOLD 1e12

static bool says(const Value *map, const char *key, const char *word)
{
    const Value *value = value_get(map, key);
    const char *text =
        value_kind(value) == VALUE_BOOL ? (value_bool(value) ? "true" : "false") : value_string(value);
    return text && g_ascii_strcasecmp(text, word) == 0;
}

static const ScalerRow *find_scaler(const Value *trigger)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SCALERS); i++) {
        if (says(trigger, "type", SCALERS[i].type)) {
            return &SCALERS[i];
        }
    }
    return NULL;
}

/* Metadata is text, but a setting gives a number. NAN for anything else. */
static double number_in(const Value *value)
{
    const char *text = value_string(value);
    if (!text) {
        return value_kind(value) == VALUE_NUMBER ? value_number(value) : NAN;
    }
    return parse_number(text);
}

static double read_number(const Field *field, double fallback, double least, bool whole)
{
    if (!field_present(field) || g_strcmp0(value_string(field->value), "") == 0) {
        return fallback;
    }
    const double number = number_in(field->value);
    if (number >= least && number <= LARGEST_THRESHOLD && (!whole || number == floor(number))) {
        return number;
    }
    field_expected(field, "a %snumber from %g to %g", whole ? "whole " : "", whole ? ceil(least) : least,
                   LARGEST_THRESHOLD);
    return fallback;
}

static const char *find_key(const Value *metadata, const char *pattern)
{
    for (size_t i = 0; value_kind(metadata) == VALUE_MAP && i < value_count(metadata); i++) {
        if (g_regex_match_simple(pattern, value_key_at(metadata, i), G_REGEX_CASELESS, 0) &&
            !isnan(number_in(value_at(metadata, i)))) {
            return value_key_at(metadata, i);
        }
    }
    return NULL;
}

bool keda_is_resource_trigger(const Value *trigger)
{
    return says(trigger, "type", "cpu") || says(trigger, "type", "memory");
}

const char *keda_threshold_key(const Value *trigger)
{
    static const char *const LIKELY[] = {"^(?!activation).*(target|threshold)",
                                         "^(?!activation|min|max).*(value|length|lag|backlog)",
                                         "^(?!activation|min|max).*(count|size|depth|messages|jobs)"};
    const Value *metadata = value_get(trigger, "metadata");
    const ScalerRow *row = find_scaler(trigger);
    if (row) {
        const bool former = row->former_key && value_get(metadata, row->former_key) &&
                            !value_get(metadata, row->threshold_key);
        const bool modeless = says(trigger, "type", "rabbitmq") && !value_get(metadata, "mode") &&
                              !value_get(metadata, row->threshold_key);
        return former || modeless ? row->former_key : row->threshold_key;
    }
    if (keda_is_resource_trigger(trigger)) {
        return "value";
    }
    if (says(trigger, "type", "cron")) {
        return "desiredReplicas";
    }
    const char *key = NULL;
    for (size_t i = 0; !key && i < G_N_ELEMENTS(LIKELY); i++) {
        key = find_key(metadata, LIKELY[i]);
    }
    return key;
}

static HpaTargetType read_external_type(const Field *owner)
{
    const Field type = field_get(owner, "metricType");
    return field_choice(&type, 0, FIELD_WORDS("AverageValue", "Value")) ? HPA_TARGET_VALUE
                                                                        : HPA_TARGET_AVERAGE_VALUE;
}

static void read_resource(Spec *spec, const Field *entry, const Field *metadata, KedaTrigger *trigger,
                          HpaMetric *metric)
{
    const Field former = field_get(metadata, "type"), written = field_get(entry, "metricType");
    const bool outdated = field_present(&former) && !field_present(&written);
    if (field_present(&former) && !outdated) {
        field_fail(&former, "KEDA 2.18 and later refuse it, expected only the trigger's metricType");
    }
    const Field type = outdated ? former : field_require(entry, "metricType");
    const Field container = field_get(metadata, "containerName"), value = field_require(metadata, "value");
    metric->resource = says(entry->value, "type", "cpu") ? RESOURCE_CPU : RESOURCE_MEMORY;
    metric->name = resource_name(metric->resource);
    metric->container = *field_string(&container, "") ? value_string(container.value) : NULL;
    metric->source = metric->container ? HPA_SOURCE_CONTAINER_RESOURCE : HPA_SOURCE_RESOURCE;
    if (field_choice(&type, 0, FIELD_WORDS("Utilization", "AverageValue")) == 0) {
        metric->target_type = HPA_TARGET_UTILIZATION;
        metric->target = (int64_t)fmin(read_number(&value, 0, 1, true), INT32_MAX);
    } else {
        metric->target = field_quantity(&value, (Quantity){0}).milli;
    }
    if (metric->target <= 0) {
        field_expected(&value, "a target above 0");
    }
    if (outdated) {
        trigger->type_setting =
            spec_printf(spec, "triggers[%zu].metricType=%s", entry->index, field_string(&former, ""));
        spec_assume(spec,
                    "A %s trigger's metadata.type is read as its metricType; KEDA 2.18 and later refuse it.",
                    metric->name);
    }
}

static Cron read_schedule(const Field *metadata, const char *key)
{
    const Field field = field_require(metadata, key);
    Cron cron = {0};
    if (!cron_parse(field_string(&field, ""), &cron)) {
        field_expected(&field, "minute, hour, day, month and weekday (0 to 6), such as \"0 8 * * 1-5\"");
        return cron;
    }
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    if (cron_next_s(&cron, utc, 0) == INT64_MAX) {
        field_expected(&field, "a date that exists");
    }
    return cron;
}

static void read_cron(Spec *spec, const Field *metadata, KedaTrigger *trigger, HpaMetric *metric)
{
    const Field zone = field_require(metadata, "timezone"),
                replicas = field_require(metadata, "desiredReplicas"), end = field_get(metadata, "end");
    CronWindow *window = &trigger->window;
    window->start = read_schedule(metadata, "start");
    window->end = read_schedule(metadata, "end");
    if (field_ok(metadata) && says(metadata->value, "start", value_string(end.value))) {
        field_expected(&end, "a schedule other than that of `start`");
    }
    const char *zone_name = field_string(&zone, "");
    window->zone = g_regex_match_simple("^[A-Za-z][-+\\w/]*$", zone_name, 0, 0)
                       ? g_time_zone_new_identifier(zone_name)
                       : NULL;
    if (window->zone) {
        spec_own(spec, window->zone, (GDestroyNotify)g_time_zone_unref);
    } else {
        field_expected(&zone, "a name from this machine's time zone database, such as Europe/Berlin or UTC");
    }
    trigger->kind = KEDA_TRIGGER_CRON;
    trigger->window_replicas = (int32_t)fmin(read_number(&replicas, 1, 1, true), INT32_MAX);
    trigger->presumed = (MetricSource){.signal = SIGNAL_SCHEDULE, .scale = 1};
    trigger->meaning = "a schedule, on the clock that the scenario's `starts_at` sets";
    metric->target = 1000;
}

static bool is_over_http(const Value *metadata)
{
    const char *host = value_string(value_get(metadata, "host"));
    return says(metadata, "protocol", "http") || (host && g_str_has_prefix(host, "http"));
}

static void presume_queue(const Value *entry, const ScalerRow *row, KedaTrigger *trigger)
{
    const Value *metadata = value_get(entry, "metadata");
    const bool waiting_only = row->reads == READS_WAITING
                                  ? !is_over_http(metadata) || says(metadata, "excludeUnacknowledged", "true")
                                  : says(metadata, "scaleOnInFlight", "false");
    const bool sampled = says(entry, "type", "gcp-pubsub");
    trigger->presumed = (MetricSource){.signal = SIGNAL_BACKLOG,
                                       .scale = 1,
                                       .waiting_only = waiting_only,
                                       .scrape_period_ms = sampled ? MINUTE_MS : 0,
                                       .window_ms = MINUTE_MS};
    trigger->meaning = waiting_only ? "the jobs that no pod has taken yet"
                       : sampled    ? "the jobs that wait or are being worked on, sampled every 1m"
                                    : "the jobs that wait or are being worked on";
}

/* How many of the first `most` partitions a list such as "1,2,10-20" names. */
static int32_t count_listed_partitions(const Field *list, int32_t most)
{
    g_auto(GStrv) parts = g_strsplit(field_string(list, ""), ",", -1);
    g_autofree bool *listed = g_new0(bool, (size_t)most);
    int32_t count = 0;
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) ends = g_strsplit(g_strstrip(*part), "-", 2);
        guint64 first, last;
        if (!ends[0] || !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, INT32_MAX, &first, NULL) ||
            !g_ascii_string_to_unsigned(g_strstrip(ends[ends[1] != NULL]), 10, 0, INT32_MAX, &last, NULL)) {
            field_expected(list, "partitions and ranges of them, such as \"1,2,10-20\"");
            break;
        }
        for (guint64 i = first; i <= last && i < (guint64)most; i++) {
            count += !listed[i];
            listed[i] = true;
        }
    }
    return count;
}

/* The topic's partitions are in no manifest, unless the trigger lists those that it watches. */
static void read_partitions(Spec *spec, const Field *metadata, KedaTrigger *trigger, const char *name)
{
    trigger->even_partitions = says(metadata->value, "ensureEvenDistributionOfPartitions", "true");
    if (says(metadata->value, "allowIdleConsumers", "true") && !trigger->even_partitions) {
        return;
    }
    const Field count = field_get(metadata, "partitions"),
                listed = field_get(metadata, "partitionLimitation");
    trigger->partitions = (int32_t)fmin(read_number(&count, 0, 1, true), LIMIT_PODS);
    const char *list = value_string(listed.value);
    if (list && list[strspn(list, " ")] && value_get(metadata->value, "topic")) {
        trigger->partitions =
            count_listed_partitions(&listed, trigger->partitions ? trigger->partitions : LIMIT_PODS);
        spec_assume(spec, "%s: all jobs are taken to be in the partitions of its partitionLimitation.", name);
    }
    if (trigger->partitions == 0) {
        spec_assume(spec,
                    "%s: the topic is taken to have a partition for every pod; KEDA stops at their number "
                    "(keda.triggers[%zu].metadata.partitions).",
                    name, metadata->parent->index);
    }
}

static bool counts_messages(const Value *metadata)
{
    return !value_get(metadata, "mode") || says(metadata, "mode", "QueueLength") ||
           says(metadata, "mode", "SubscriptionSize") || says(metadata, "mode", "NumUndeliveredMessages");
}

/* A written key that is probably a slip for the absent `key`; or NULL. */
static const char *near_miss(const Value *metadata, const char *key)
{
    for (size_t i = 0; value_kind(metadata) == VALUE_MAP && i < value_count(metadata); i++) {
        const char *written = value_key_at(metadata, i);
        const bool same_role = (g_ascii_strncasecmp(written, "act", 3) == 0) == g_str_has_prefix(key, "act");
        if (same_role && !isnan(number_in(value_at(metadata, i))) && !g_str_equal(written, key) &&
            suggest_nearest(written, FIELD_WORDS(key))) {
            return written;
        }
    }
    return NULL;
}

/* KEDA ignores keys that it does not know. A default of 0 is worth a word only after a slip. */
static void note_default(Spec *spec, const Field *metadata, const char *name, const char *key, double taken)
{
    const Value *written = value_get(metadata->value, key);
    if (!isnan(number_in(written))) {
        return;
    }
    const char *slip = near_miss(metadata->value, key);
    if (slip) {
        g_ptr_array_insert(
            spec->assumptions, 0,
            g_strdup_printf(
                "%s: KEDA ignores the key \"%s\" and takes the default %s, %g. Did you mean \"%s\"?", name,
                slip, key, taken, key));
    } else if (taken != 0) {
        spec_assume(spec, "%s: no %s is given, so KEDA's default of %g is taken.", name, key, taken);
    }
}

/* Whether its scaler opens a connection when it is built, and not only when it is read. */
static bool connects_when_built(const Value *entry)
{
    const char *type = value_string(value_get(entry, "type"));
    if (says(entry, "type", "rabbitmq")) {
        return !is_over_http(value_get(entry, "metadata"));
    }
    return type && g_regex_match_simple("^(redis.*|kafka|postgresql|mysql|mssql|mongodb)$", type, 0, 0);
}

static void read_external(Spec *spec, const Field *entry, bool in_formula, KedaTrigger *trigger,
                          HpaMetric *metric)
{
    const Field own = field_get(entry, "metadata"), *metadata = &own;
    const ScalerRow *row = find_scaler(entry->value);
    const char *key = keda_threshold_key(entry->value);
    if (!key && !in_formula) {
        field_fail(metadata, "has no number that looks like this scaler's target, expected one such as "
                             "targetValue: \"10\"; if the scaler has a default, write it out");
        return;
    }
    key = key ? key : "target";
    const Field threshold = field_get(metadata, key);
    const double target =
        read_number(&threshold, row ? row->threshold : 0, in_formula ? 0 : 0.001, row && row->whole);
    if (target == 0 && (!in_formula || says(entry->value, "type", "kafka"))) {
        field_fail(&threshold, "is missing, expected the trigger's target");
    }
    metric->target = llround(target * 1000);
    if (!in_formula) {
        note_default(spec, metadata, metric->name, key, target);
    }
    trigger->connects = connects_when_built(entry->value);
    trigger->fails_on_null = says(metadata->value, "ignoreNullValues", "false");
    const char *activation_key = row ? row->activation_key : find_key(metadata->value, "^activation");
    if (activation_key) {
        const Field activation = field_get(metadata, activation_key);
        trigger->activation = read_number(&activation, 0, -LARGEST_THRESHOLD, row && row->whole);
        note_default(spec, metadata, metric->name, activation_key, 0);
        trigger->activation_path =
            spec_printf(spec, "triggers[%zu].metadata.%s", entry->index, activation_key);
    }
    if (row && row->reads != READS_QUERY && counts_messages(metadata->value)) {
        presume_queue(entry->value, row, trigger);
    } else {
        keda_meaning_guess(spec, entry->value, key, target, trigger);
    }
    trigger->from_queue = row ? row->reads != READS_QUERY : keda_meaning_is_broker(entry->value);
    if (!row && !in_formula) {
        spec_assume(spec, "%s: hpasim does not know this scaler, and takes its %s, %g, as the target.",
                    metric->name, key, target);
    } else if (says(entry->value, "type", "kafka")) {
        read_partitions(spec, metadata, trigger, metric->name);
    }
}

static void read_trigger(Spec *spec, const Field *entry, bool in_formula, KedaTrigger *trigger,
                         HpaMetric *metric)
{
    field_allow_keys(entry, FIELD_WORDS("type", "name", "metadata", "metricType", "useCachedMetrics",
                                        "authenticationRef"));
    const Field type = field_require(entry, "type"), name = field_get(entry, "name"),
                metadata = field_require(entry, "metadata"), cached = field_get(entry, "useCachedMetrics");
    const char *usual_name = spec_printf(spec, "s%zu-%s", entry->index, field_string(&type, ""));
    *trigger = (KedaTrigger){
        .kind = KEDA_TRIGGER_EXTERNAL, .position = entry->index, .cached = field_bool(&cached, false)};
    *metric = (HpaMetric){.source = HPA_SOURCE_EXTERNAL,
                          .name = *field_string(&name, "") ? value_string(name.value) : usual_name,
                          .resource = RESOURCE_KINDS,
                          .target_type = HPA_TARGET_AVERAGE_VALUE};
    if (keda_is_resource_trigger(entry->value)) {
        trigger->kind = KEDA_TRIGGER_RESOURCE;
        read_resource(spec, entry, &metadata, trigger, metric);
    } else {
        metric->target_type = read_external_type(entry);
        if (says(entry->value, "type", "cron")) {
            read_cron(spec, &metadata, trigger, metric);
        } else if (keda_add_on_name(entry->value)) {
            trigger->add_on = keda_add_on_name(entry->value);
        } else {
            read_external(spec, entry, in_formula, trigger, metric);
        }
    }
    if (trigger->cached && trigger->kind != KEDA_TRIGGER_EXTERNAL) {
        field_fail(&cached, "KEDA refuses it on a cpu, memory or cron trigger");
    }
}

void keda_trigger_read(Spec *spec, const Field *entry, KedaTrigger *trigger, HpaMetric *metric)
{
    read_trigger(spec, entry, false, trigger, metric);
}

static void refuse_repeated_name(const Field *list, const Field *entry)
{
    const Field name = field_get(entry, "name");
    const char *text = field_string(&name, "");
    for (size_t i = 0; *text && i < entry->index; i++) {
        if (g_strcmp0(value_string(value_get(value_at(list->value, i), "name")), text) == 0) {
            field_expected(&name, "a name that no other trigger has");
        }
    }
}

KedaTriggerList keda_triggers_read(Spec *spec, const Field *list, bool in_formula)
{
    const size_t count = field_count(list);
    if (count == 0) {
        field_fail(list, "is empty, expected at least one trigger");
    }
    HpaMetric *metrics = spec_alloc(spec, HpaMetric, count);
    KedaTriggerList read = {.triggers = spec_alloc(spec, KedaTrigger, count), .metrics = metrics};
    for (; read.count < count && field_ok(list); read.count++) {
        const Field entry = field_at(list, read.count);
        refuse_repeated_name(list, &entry);
        read_trigger(spec, &entry, in_formula, &read.triggers[read.count], &metrics[read.count]);
    }
    return read;
}

void keda_composite_read(const Field *modifiers, KedaTrigger *trigger, HpaMetric *metric)
{
    const Field target = field_require(modifiers, "target"),
                activation = field_get(modifiers, "activationTarget");
    if (g_strcmp0(value_string(target.value), "") == 0) {
        field_expected(&target, "a number above 0");
    }
    metric->name = "composite-metric";
    metric->target = llround(read_number(&target, 1, 0.001, false) * 1000);
    metric->target_type = read_external_type(modifiers);
    trigger->activation = read_number(&activation, 0, -LARGEST_THRESHOLD, false);
    trigger->activation_path = "advanced.scalingModifiers.activationTarget";
}

const char *keda_external_reference(const Value *trigger, const char *key)
{
    const char *type = value_string(value_get(trigger, "type"));
    return type && g_str_has_prefix(type, "external")
               ? value_string(value_get(value_get(trigger, "metadata"), key))
               : NULL;
}

const char *keda_add_on_name(const Value *trigger)
{
    const char *route = keda_external_reference(trigger, "interceptorRoute");
    return route ? route : keda_external_reference(trigger, "httpScaledObject");
}
