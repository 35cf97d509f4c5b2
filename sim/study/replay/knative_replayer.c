/* A recording of Knative's pod autoscaler: a line for each second of a new revision. */
#include "models/autoscalers/knative.h"
#include "sim/spec/limits.h"
#include "sim/study/replay/replayer.h"

#define MOST_LOAD 1e12

typedef struct {
    Spec *spec;
    const KnativeSpec *autoscaler;
    Knative *knative; /* NULL before the first step */
    int64_t next_s;
} KnativeReplay;

static void *open_recording(const Field *header)
{
    const Field config = field_get(header, "config");
    json_t *data = json_object();
    for (size_t i = 0; i < field_key_count(&config); i++) {
        const Field item = field_at(&config, i);
        json_object_set_new(data, item.key, json_string(field_string(&item, "")));
    }
    g_autoptr(json_t) config_map = json_pack("{ss ss s{ss} so}", "apiVersion", "v1", "kind", "ConfigMap",
                                             "metadata", "name", "config-autoscaler", "data", data);
    g_autoptr(Spec) spec = replayer_read_spec(header, config_map);
    const KnativeService *service = spec && spec->workload_count == 1 ? spec->workloads[0].knative : NULL;
    if (!service || !service->autoscaler) {
        const Field manifest = field_get(header, "manifest");
        field_expected(&manifest, "a Knative Service of the class kpa.autoscaling.knative.dev");
        return NULL;
    }
    KnativeReplay *replay = g_new(KnativeReplay, 1);
    *replay = (KnativeReplay){.spec = g_steal_pointer(&spec), .autoscaler = service->autoscaler};
    return replay;
}

static json_t *decider_json(const KnativeOutcome *outcome)
{
    const KnativeDecision *decision = outcome->decision;
    if (decision->proposed < 0) {
        return json_pack("{sb}", "valid", false);
    }
    return json_pack("{sb sf sf si sf sb}", "valid", true, "stable", outcome->means.stable, "panic",
                     outcome->means.panic, "desired", decision->delayed, "ebc",
                     decision->excess_burst_capacity, "panicking", decision->panicking);
}

static json_t *step(void *state, const Field *line)
{
    static const char *const CONDITIONS[] = {
        [KNATIVE_ACTIVATING] = "Unknown", [KNATIVE_ACTIVE] = "True", [KNATIVE_INACTIVE] = "False"};
    KnativeReplay *replay = state;
    const Field time = field_require(line, "t"), load = field_require(line, "load");
    const Field replicas = field_require(line, "replicas"), ready = field_require(line, "ready");
    if (field_integer(&time, 0, 0, INT32_MAX) != replay->next_s) {
        field_expected(&time, "%" G_GINT64_FORMAT ", as there is a step for each second", replay->next_s);
    }
    KnativeSecond second = {.now_ms = replay->next_s++ * SECOND_MS};
    second.total = field_number(&load, 0, 0, MOST_LOAD);
    second.busy = second.total > 0;
    second.replicas = (int32_t)field_integer(&replicas, 0, 0, LIMIT_PODS);
    second.ready = (int32_t)field_integer(&ready, 0, 0, LIMIT_PODS);
    if (!field_ok(line)) {
        return NULL;
    }
    if (!replay->knative) {
        replay->knative = knative_new(true, second.replicas);
    }
    const KnativeOutcome outcome = knative_pass_second(replay->knative, replay->autoscaler, second);
    const KnativeDecision *decision = outcome.decision;
    return json_pack("{si ss sb so*}", "replicas", decision->replicas, "active", CONDITIONS[decision->phase],
                     "activator", decision->proxied, "decider",
                     outcome.decided ? decider_json(&outcome) : NULL);
}

static void close_recording(void *state)
{
    KnativeReplay *replay = state;
    g_clear_pointer(&replay->knative, knative_free);
    spec_free(replay->spec);
    g_free(replay);
}

const Replayer KNATIVE_REPLAYER = {"hpasim-knative-recording/1", open_recording, step, close_recording};
