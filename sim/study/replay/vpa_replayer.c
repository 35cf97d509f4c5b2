/* A recording of the VPA's recommender, a line for each run; or of its updater, whose lines stand alone. */
#include "models/autoscalers/vpa_aggregates.h"
#include "models/autoscalers/vpa_updater.h"
#include "sim/spec/limits.h"
#include "sim/study/replay/replayer.h"

#define MOST_AMOUNT INT64_C(100000000000000)

enum {
    MOST_CONTAINERS = 100
};

typedef struct {
    uint32_t revision;
    VpaPeak peaks[]; /* by container */
} RecordedPod;

typedef struct {
    Spec *spec;
    const VpaSpec *vpa;
    const PodTemplate *template; /* for the containers' names */
    bool of_updater;
    VpaAggregates *aggregates;
    GHashTable *pods; /* of RecordedPod, by number */
} VpaReplay;

/* The workload that the VPA targets. */
static json_t *deployment_json(const Field *header)
{
    const Field names = field_require(header, "containers"), manifest = field_require(header, "manifest");
    const Field spec = field_require(&manifest, "spec"), target = field_require(&spec, "targetRef");
    if (field_count(&names) > MOST_CONTAINERS) {
        field_expected(&names, "at most %d names", MOST_CONTAINERS);
    }
    json_t *containers = json_array();
    for (size_t i = 0; i < field_count(&names); i++) {
        const Field name = field_at(&names, i);
        json_array_append_new(containers,
                              json_pack("{ss ss}", "name", field_string(&name, ""), "image", "app"));
    }
    return json_pack("{ss ss s{ss} s{s{s{ss}} s{s{s{ss}} s{so}}}}", "apiVersion", "apps/v1", "kind",
                     "Deployment", "metadata", "name", field_required_string(&target, "name"), "spec",
                     "selector", "matchLabels", "app", "app", "template", "metadata", "labels", "app", "app",
                     "spec", "containers", containers);
}

static void *open_recording(const Field *header)
{
    const Field part = field_require(header, "part"), manifest = field_get(header, "manifest");
    const bool of_updater = field_choice(&part, 0, FIELD_WORDS("recommender", "updater")) == 1;
    g_autoptr(json_t) deployment = deployment_json(header);
    g_autoptr(Spec) spec = replayer_read_spec(header, deployment);
    const VpaSpec *vpa = spec ? spec->workloads[0].vpa : NULL;
    if (!vpa || (of_updater && vpa->mode != VPA_RECREATE)) {
        field_expected(&manifest, "a VerticalPodAutoscaler%s", of_updater ? " in the mode Recreate" : "");
        return NULL;
    }
    VpaReplay *replay = g_new(VpaReplay, 1);
    *replay = (VpaReplay){.vpa = vpa,
                          .template = &spec->workloads[0].written,
                          .of_updater = of_updater,
                          .aggregates = vpa_aggregates_new(),
                          .pods = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    replay->spec = g_steal_pointer(&spec);
    return replay;
}

static bool has_items(const Field *list, size_t count)
{
    if (field_count(list) != count) {
        field_expected(list, "a list of %zu", count);
    }
    return field_ok(list);
}

static int64_t integer_at(const Field *list, size_t index, int64_t most)
{
    const Field item = field_at(list, index);
    return field_integer(&item, 0, 0, most);
}

static Resources read_pair(const Field *map, const char *key)
{
    const Field pair = field_get(map, key);
    Resources amounts = RESOURCES_UNSET;
    for (size_t kind = 0; field_present(&pair) && kind < VPA_RESOURCES && has_items(&pair, VPA_RESOURCES);
         kind++) {
        const Field item = field_at(&pair, kind);
        amounts.of[kind] = field_integer(&item, RESOURCE_UNSET, 0, MOST_AMOUNT);
    }
    return amounts;
}

static json_t *pair_json(Resources amounts)
{
    json_t *pair = json_array();
    for (int kind = 0; kind < VPA_RESOURCES; kind++) {
        json_array_append_new(pair, amounts.of[kind] == RESOURCE_UNSET ? json_null()
                                                                       : json_integer(amounts.of[kind]));
    }
    return pair;
}

static void take_event(VpaReplay *replay, const Field *event)
{
    enum {
        START,
        END,
        USE,
        OOM
    };
    static const size_t LENGTHS[] = {[START] = 4, [END] = 3, [USE] = 6, [OOM] = 5};
    if (field_count(event) == 0) {
        field_expected(event, "an event");
        return;
    }
    const Field name = field_at(event, 0);
    const int kind = field_choice(&name, 0, FIELD_WORDS("start", "end", "use", "oom"));
    if (!has_items(event, LENGTHS[kind])) {
        return;
    }
    const Field time = field_at(event, 1);
    const TimeMs at_ms = field_duration(&time, 0, 0, LIMIT_DURATION_MS);
    void *number = GINT_TO_POINTER(integer_at(event, 2, INT32_MAX));
    const size_t count = replay->template->container_count;
    RecordedPod *pod = g_hash_table_lookup(replay->pods, number);
    if (kind == START) {
        pod = g_malloc0(sizeof *pod + count * sizeof(VpaPeak));
        pod->revision = (uint32_t)integer_at(event, 3, INT32_MAX);
        g_hash_table_insert(replay->pods, number, pod);
    } else if (!pod) {
        field_fail(event, "no such pod runs, expected its \"start\" first");
    } else if (kind == END) {
        g_hash_table_remove(replay->pods, number);
    } else {
        const size_t index = (size_t)integer_at(event, 3, (int64_t)count - 1);
        const Container *container = &replay->template->containers[index];
        VpaHistory *history = vpa_aggregates_history(replay->aggregates, container->name, pod->revision);
        const int64_t amount = integer_at(event, 4, MOST_AMOUNT);
        if (kind == USE) {
            vpa_record_cpu(history, amount, at_ms);
            vpa_record_memory(history, &pod->peaks[index], integer_at(event, 5, MOST_AMOUNT), at_ms);
        } else {
            const VpaPolicy policy = vpa_policy(replay->vpa, container);
            vpa_record_oom(history, &pod->peaks[index], &policy, amount, at_ms);
        }
    }
}

static json_t *run_recommender(VpaReplay *replay, const Field *line)
{
    const Field time = field_require(line, "t"), events = field_get(line, "events");
    for (size_t i = 0; i < field_count(&events); i++) {
        const Field event = field_at(&events, i);
        take_event(replay, &event);
    }
    GHashTableIter pods;
    g_hash_table_iter_init(&pods, replay->pods);
    for (void *pod; g_hash_table_iter_next(&pods, NULL, &pod);) {
        for (size_t i = 0; i < replay->template->container_count; i++) {
            vpa_aggregates_history(replay->aggregates, replay->template->containers[i].name,
                                   ((const RecordedPod *)pod)->revision);
        }
    }
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(VpaRecommendation));
    vpa_aggregates_recommend(replay->aggregates, replay->vpa, field_duration(&time, 0, 0, LIMIT_DURATION_MS),
                             all);
    json_t *answer = json_object();
    for (guint i = 0; i < all->len; i++) {
        const VpaRecommendation *item = &g_array_index(all, VpaRecommendation, i);
        json_object_set_new(answer, item->container,
                            json_pack("{so so so so}", "target", pair_json(item->target), "lower",
                                      pair_json(item->lower), "upper", pair_json(item->upper), "uncapped",
                                      pair_json(item->uncapped)));
    }
    return answer;
}

/* The candidate's `template` is that of `pod`, whose containers are in `containers`. */
static VpaCandidate read_pod(const VpaReplay *replay, const Field *entry, PodTemplate *pod,
                             Container *containers)
{
    const Field list = field_require(entry, "containers"), age = field_get(entry, "age_s");
    const Field pending = field_get(entry, "pending"), quick_oom = field_get(entry, "quick_oom");
    const size_t count = replay->template->container_count;
    *pod = (PodTemplate){.containers = containers, .container_count = has_items(&list, count) ? count : 0};
    for (size_t i = 0; i < pod->container_count; i++) {
        const Field item = field_at(&list, i);
        containers[i] = (Container){.name = replay->template->containers[i].name,
                                    .requests = read_pair(&item, "requests"),
                                    .limits = read_pair(&item, "limits")};
    }
    return (VpaCandidate){.number = (uint32_t)entry->index,
                          .template = pod,
                          .age_ms = field_duration(&age, 0, 0, LIMIT_DURATION_MS),
                          .pending = field_bool(&pending, false),
                          .quick_oom = field_bool(&quick_oom, false) &&
                                       vpa_covers(replay->vpa, &replay->template->containers[0])};
}

static json_t *pod_json(const VpaStatus *status, const VpaCandidate *pod)
{
    json_t *sizes = json_array();
    for (size_t i = 0; i < pod->template->container_count; i++) {
        Container sized = pod->template->containers[i];
        vpa_size_container(status, &sized);
        json_array_append_new(sizes, json_pack("{so so}", "requests", pair_json(sized.requests), "limits",
                                               pair_json(sized.limits)));
    }
    return json_pack("{sb so}", "due", pod->verdict.priority.due, "sized", sizes);
}

/* No PodDisruptionBudget is recorded. */
static VpaAction grant_eviction(VpaCandidate *candidate G_GNUC_UNUSED)
{
    return VPA_ACTION_EVICTED;
}

static GArray *read_recommendations(const Field *map)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(VpaRecommendation));
    for (size_t i = 0; i < field_key_count(map); i++) {
        const Field item = field_at(map, i);
        const VpaRecommendation recommendation = {.container = item.key,
                                                  .target = read_pair(&item, "target"),
                                                  .lower = read_pair(&item, "lower"),
                                                  .upper = read_pair(&item, "upper")};
        g_array_append_val(all, recommendation);
    }
    return all;
}

static json_t *run_updater(const VpaReplay *replay, const Field *line)
{
    const Field given = field_require(line, "recommendation"), range = field_get(line, "limit_range");
    const Field configured = field_require(line, "configured"), list = field_require(line, "pods");
    g_autoptr(GArray) recommendations = read_recommendations(&given);
    const LimitRangeItem limits = {.min = read_pair(&range, "min"), .max = read_pair(&range, "max")};
    const VpaStatus status = {replay->vpa, (const void *)recommendations->data, recommendations->len, &limits,
                              1};
    if (field_count(&list) > LIMIT_PODS) {
        field_expected(&list, "at most %d pods", LIMIT_PODS);
        return NULL;
    }
    const size_t count = field_count(&list), each = replay->template->container_count;
    g_autofree Container *containers = g_new(Container, count * each);
    g_autofree PodTemplate *templates = g_new(PodTemplate, count);
    g_autofree VpaCandidate *pods = g_new(VpaCandidate, count);
    json_t *evicted = json_array(), *sized = json_array();
    for (size_t i = 0; i < count; i++) {
        const Field entry = field_at(&list, i);
        pods[i] = read_pod(replay, &entry, &templates[i], &containers[i * each]);
        json_array_append_new(sized, json_null());
    }
    vpa_update_group(&status, field_integer(&configured, 0, 0, LIMIT_PODS), pods, count,
                     &(VpaClient){.evict = grant_eviction});
    for (size_t i = 0; i < count; i++) {
        json_array_set_new(sized, pods[i].number, pod_json(&status, &pods[i]));
        if (pods[i].verdict.action == VPA_ACTION_EVICTED) {
            json_array_append_new(evicted, json_integer(pods[i].number));
        }
    }
    return json_pack("{so so}", "evicted", evicted, "pods", sized);
}

static json_t *step(void *state, const Field *line)
{
    VpaReplay *replay = state;
    g_autoptr(json_t) answer = replay->of_updater ? run_updater(replay, line) : run_recommender(replay, line);
    return field_ok(line) ? g_steal_pointer(&answer) : NULL;
}

static void close_recording(void *state)
{
    VpaReplay *replay = state;
    g_hash_table_unref(replay->pods);
    vpa_aggregates_free(replay->aggregates);
    spec_free(replay->spec);
    g_free(replay);
}

const Replayer VPA_REPLAYER = {"hpasim-vpa-recording/1", open_recording, step, close_recording};
