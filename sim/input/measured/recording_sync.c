#include "sim/input/measured/recording_sync.h"

#include "models/autoscalers/go_integers.h"
#include "models/autoscalers/hpa_text.h"

/* Far enough for Unix time, and exact to the millisecond in a double. */
#define FURTHEST_S 1e12

static TimeMs read_time(const Field *field)
{
    return time_from_s(field_number(field, 0, -FURTHEST_S, FURTHEST_S));
}

static int32_t read_count(const Field *map, const char *key)
{
    const Field field = field_require(map, key);
    return (int32_t)field_integer(&field, 0, 0, INT32_MAX);
}

static Container read_container(Spec *spec, const Field *entry)
{
    field_allow_keys(entry, FIELD_WORDS("name", "requests", "sidecar"));
    const Field name = field_require(entry, "name");
    const Field sidecar = field_get(entry, "sidecar");
    Container container = {.name = spec_printf(spec, "%s", field_string(&name, "")),
                           .requests = RESOURCES_UNSET,
                           .limits = RESOURCES_UNSET};
    container.role = field_bool(&sidecar, false) ? CONTAINER_SIDECAR : CONTAINER_REGULAR;
    const Field requests = field_get(entry, "requests");
    for (int kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        const Field request = field_get(&requests, resource_name((ResourceKind)kind));
        const Quantity amount = field_quantity(&request, (Quantity){0});
        if (amount.milli < 0) {
            field_expected(&request, "a quantity of 0 or more");
        } else if (field_present(&request)) {
            container.requests.of[kind] = kind == RESOURCE_CPU ? amount.milli : amount.whole;
        }
    }
    return container;
}

static const PodTemplate *read_template(Spec *spec, const Field *pod)
{
    const Field list = field_require(pod, "containers");
    const size_t count = field_count(&list);
    Container *containers = spec_alloc(spec, Container, count);
    for (size_t i = 0; i < count; i++) {
        const Field entry = field_at(&list, i);
        containers[i] = read_container(spec, &entry);
    }
    PodTemplate *template = spec_alloc(spec, PodTemplate, 1);
    *template = (PodTemplate){.containers = containers,
                              .container_count = count,
                              .requests = RESOURCES_UNSET,
                              .limits = RESOURCES_UNSET,
                              .overhead = RESOURCES_UNSET};
    return template;
}

static HpaPod read_pod(Spec *spec, const Field *entry)
{
    field_allow_keys(
        entry, FIELD_WORDS("name", "phase", "deleting", "startTime", "ready", "readyChanged", "containers"));
    const Field phase = field_require(entry, "phase");
    const Field deleting = field_get(entry, "deleting");
    const Field start = field_get(entry, "startTime");
    const Field ready = field_get(entry, "ready");
    HpaPod pod = {.template = read_template(spec, entry), .ready = POD_READY_ABSENT};
    pod.phase = (PodPhase)field_choice(&phase, 0, FIELD_WORDS("Pending", "Running", "Succeeded", "Failed"));
    pod.deleting = field_bool(&deleting, false);
    pod.start_ms = field_present(&start) ? read_time(&start) : TIME_NEVER;
    if (field_present(&ready)) {
        const Field changed = field_get(entry, "readyChanged");
        pod.ready = field_bool(&ready, false) ? POD_READY_TRUE : POD_READY_FALSE;
        pod.ready_changed_ms = field_present(&changed) ? read_time(&changed) : -TIME_NEVER;
    }
    return pod;
}

/* `places` gets each pod's index, by a name that the document owns. */
static void read_pods(Spec *spec, const Field *line, HpaInput *input, GHashTable *places)
{
    const Field list = field_require(line, "pods");
    input->pod_count = field_count(&list);
    HpaPod *pods = spec_alloc(spec, HpaPod, input->pod_count);
    for (size_t i = 0; i < input->pod_count; i++) {
        const Field entry = field_at(&list, i);
        pods[i] = read_pod(spec, &entry);
        const Field name = field_require(&entry, "name");
        if (!g_hash_table_insert(places, (char *)field_string(&name, ""), GSIZE_TO_POINTER(i))) {
            field_expected(&name, "a name that no other pod of this sync has");
        }
    }
    input->pods = pods;
}

/* Each item is rounded up to a thousandth before it is added. */
static int64_t sum_quantities(const Field *items, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        const Field item = field_at(items, i);
        if (!field_present(&item)) {
            field_expected(&item, "a quantity");
        }
        sum = go_add(sum, field_quantity(&item, (Quantity){0}).milli);
    }
    return sum;
}

static HpaSample read_sample(const HpaMetric *metric, const Field *entry)
{
    const char *key = metric->source == HPA_SOURCE_PODS ? "value" : "containers";
    field_allow_keys(entry, FIELD_WORDS("timestamp", "window", key));
    const Field timestamp = field_require(entry, "timestamp");
    const Field window = field_get(entry, "window");
    const Field usage = field_require(entry, key);
    HpaSample sample = {.timestamp_ms = read_time(&timestamp)};
    sample.window_ms = time_from_s(field_number(&window, 0, 0, FURTHEST_S));
    if (metric->source == HPA_SOURCE_RESOURCE) {
        const size_t count = field_key_count(&usage);
        sample.present = count > 0;
        sample.value_milli = sum_quantities(&usage, count);
    } else {
        const Field value = metric->container ? field_get(&usage, metric->container) : usage;
        sample.present = field_present(&value);
        sample.value_milli = field_quantity(&value, (Quantity){0}).milli;
    }
    return sample;
}

static HpaReading read_samples(Recording *recording, const HpaMetric *metric, const Field *answer,
                               GHashTable *places)
{
    HpaSample *samples = spec_alloc(recording->spec, HpaSample, g_hash_table_size(places));
    HpaReading reading = {.samples = samples};
    for (size_t i = 0; i < field_key_count(answer); i++) {
        const Field entry = field_at(answer, i);
        const HpaSample sample = read_sample(metric, &entry);
        void *place = NULL;
        if (g_hash_table_lookup_extended(places, entry.key, NULL, &place)) {
            samples[GPOINTER_TO_SIZE(place)] = sample;
        } else if (sample.present) {
            reading.stray_count++;
            reading.stray_sum_milli = go_add(reading.stray_sum_milli, sample.value_milli);
        }
        /* Up to 1.32 one sample without the named container fails the whole metric. */
        reading.failed |= !sample.present && metric->container && recording->spec->kubernetes.minor <= 32;
    }
    return reading;
}

static HpaReading read_reading(Recording *recording, const HpaMetric *metric, const Field *entry,
                               GHashTable *places)
{
    const bool per_pod = metric->source != HPA_SOURCE_OBJECT && metric->source != HPA_SOURCE_EXTERNAL;
    const char *key = per_pod ? "pods" : "values";
    field_allow_keys(entry, FIELD_WORDS("error", key));
    const Field error = field_get(entry, "error");
    if (!field_present(entry) || field_bool(&error, false)) {
        return (HpaReading){.failed = true};
    }
    const Field answer = field_require(entry, key);
    if (per_pod) {
        return read_samples(recording, metric, &answer, places);
    }
    const size_t count = field_count(&answer);
    return (HpaReading){.failed = count == 0 || (metric->source == HPA_SOURCE_OBJECT && count > 1),
                        .value_milli = sum_quantities(&answer, count)};
}

static const HpaReading *read_readings(Recording *recording, const Field *line, GHashTable *places)
{
    const HpaSpec *hpa = &recording->hpa;
    const Field list = field_require(line, "metrics");
    if (field_count(&list) != hpa->metric_count) {
        field_fail(&list, "has %zu entries, expected one for each of the HPA's metrics, which is %zu",
                   value_count(list.value), hpa->metric_count);
    }
    HpaReading *readings = spec_alloc(recording->spec, HpaReading, hpa->metric_count);
    for (size_t i = 0; i < field_count(&list); i++) {
        const Field entry = field_at(&list, i);
        readings[i] = read_reading(recording, &hpa->metrics[i], &entry, places);
    }
    return readings;
}

static HpaCondition read_condition(const Field *pair)
{
    if (field_count(pair) != 2) {
        field_expected(pair, "a status and a reason, such as [\"True\", \"ValidMetricFound\"]");
        return (HpaCondition){0};
    }
    const Field status = field_at(pair, 0);
    const Field reason = field_at(pair, 1);
    HpaCondition condition = {.status = field_choice(&status, 0, FIELD_WORDS("False", "True")) == 1};
    condition.reason = hpa_reason_find(field_string(&reason, ""));
    if (condition.reason == HPA_REASON_NONE) {
        field_expected(&reason,
                       "a reason that follows from pods and metrics; other failures are not modelled");
    }
    return condition;
}

static SyncAnswer read_answer(const Field *observed)
{
    field_allow_keys(observed, FIELD_WORDS("replicas", "desiredReplicas", "conditions", "currentMetrics"));
    SyncAnswer answer = {.replicas = read_count(observed, "replicas")};
    answer.desired_replicas = read_count(observed, "desiredReplicas");
    const Field conditions = field_require(observed, "conditions");
    const char *names[HPA_CONDITION_TYPES + 1] = {0};
    for (int type = 0; type < HPA_CONDITION_TYPES; type++) {
        names[type] = hpa_condition_name((HpaConditionType)type);
        const Field pair = field_get(&conditions, names[type]);
        if (field_present(&pair)) {
            answer.conditions[type] = read_condition(&pair);
        }
    }
    field_allow_keys(&conditions, names);
    return answer;
}

RecordedSync recording_sync_read(Recording *recording, const Field *line)
{
    field_allow_keys(line, FIELD_WORDS("t", "replicas", "statusReplicas", "pods", "metrics", "observed"));
    const Field time = field_require(line, "t");
    RecordedSync sync = {.line = field_origin(line).line, .input.now_ms = read_time(&time)};
    sync.input.replicas = read_count(line, "replicas");
    sync.input.status_replicas = read_count(line, "statusReplicas");
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    read_pods(recording->spec, line, &sync.input, places);
    sync.input.readings = read_readings(recording, line, places);
    const Field observed = field_get(line, "observed");
    sync.has_observed = field_present(&observed);
    if (sync.has_observed) {
        sync.observed = read_answer(&observed);
    }
    return sync;
}
