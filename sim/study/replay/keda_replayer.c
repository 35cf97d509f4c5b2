/* A recording of KEDA: each step is a poll, or the HPA asking for its metrics. */
#include <math.h>

#include "sim/input/manifests/keda_manifest.h"
#include "sim/spec/limits.h"
#include "sim/study/replay/replayer.h"

#define LATEST_UNIX_S 4102444800 /* 2100 */

typedef struct {
    Spec *spec;
    WorkloadSpec workload;
    KedaHandler *handler;
    KedaTriggerList triggers;
    size_t written_count; /* of the manifest's triggers */
    int64_t starts_at_unix_s;
    TimeMs now_ms;
    const Field *values; /* of the step under way */
} KedaReplay;

static void *open_replay(const Field *header)
{
    KedaReplay *replay = g_new0(KedaReplay, 1);
    replay->spec = spec_new();
    replay->handler = keda_handler_new();
    const Field object = field_require(header, "manifest"), start = field_require(header, "starts_at_unix_s");
    const Field metadata = field_require(&object, "metadata");
    replay->starts_at_unix_s = field_integer(&start, 0, 0, LATEST_UNIX_S);
    const Manifest manifest = {.object = object.value, .name = field_required_string(&metadata, "name")};
    if (!field_ok(header)) {
        return replay;
    }
    replay->workload =
        (WorkloadSpec){.name = manifest.name, .hpas = spec_alloc(replay->spec, AttachedHpa, 1)};
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    keda_manifest_read(&(Reading){.spec = replay->spec,
                                  .manifest = &manifest,
                                  .workload = &replay->workload,
                                  .unmodelled = left_out},
                       &object);
    if (!field_ok(header)) {
        return replay;
    }
    const KedaSpec *keda = replay->workload.keda;
    if (keda->paused || keda->formula_problem) {
        field_fail(&object, "%s, so it cannot be replayed",
                   keda->paused ? "is paused" : "has a formula that is not modelled");
        return replay;
    }
    replay->written_count = value_count(value_get(value_get(object.value, "spec"), "triggers"));
    replay->triggers = keda_configure_handler(&replay->workload, replay->handler);
    return replay;
}

static double read_trigger(void *context, size_t index)
{
    const KedaReplay *replay = context;
    const KedaTrigger *trigger = &replay->triggers.triggers[index];
    if (trigger->kind == KEDA_TRIGGER_CRON) {
        return keda_cron_value(trigger, replay->starts_at_unix_s + replay->now_ms / SECOND_MS);
    }
    const Field value = field_at(replay->values, trigger->position);
    return field_number(&value, NAN, -1e18, 1e18);
}

static json_t *answer_poll(KedaHandler *handler, const KedaInput *input)
{
    const KedaDecision decision = keda_handler_poll(handler, input);
    return json_pack(
        "{s:i, s:b, s:o}", "replicas", decision.replicas, "active", handler->is_active, "last_active_s",
        handler->state.was_active ? json_integer(handler->state.last_active_ms / SECOND_MS) : json_null());
}

static json_t *answer_read(const KedaReplay *replay, const KedaInput *input)
{
    const KedaSpec *keda = replay->workload.keda;
    json_t *metrics = json_array();
    for (size_t i = 0; i < keda->trigger_count; i++) {
        if (keda->triggers[i].kind != KEDA_TRIGGER_RESOURCE) {
            const double value = keda_handler_serve(replay->handler, input, i);
            json_array_append_new(metrics, isnan(value) ? json_null() : json_real(value));
        }
    }
    return json_pack("{s:o}", "metrics", metrics);
}

static json_t *step(void *state, const Field *line)
{
    KedaReplay *replay = state;
    const Field kind = field_require(line, "step"), time = field_require(line, "t"),
                values = field_require(line, "values"), replicas = field_require(line, "replicas"),
                ready = field_require(line, "ready");
    const bool is_poll = field_choice(&kind, 0, FIELD_WORDS("poll", "read")) == 0;
    replay->now_ms = field_duration(&time, replay->now_ms, replay->now_ms, LIMIT_DURATION_MS);
    const KedaInput input = {.read = read_trigger,
                             .context = replay,
                             .now_ms = replay->now_ms,
                             .replicas = (int32_t)field_integer(&replicas, 0, 0, INT32_MAX),
                             .ready = (int32_t)field_integer(&ready, 0, 0, INT32_MAX)};
    if (field_count(&values) != replay->written_count) {
        field_expected(&values, "a number or null for each of the %zu triggers", replay->written_count);
    }
    if (!field_ok(line)) {
        return NULL;
    }
    replay->values = &values;
    g_autoptr(json_t) answer = is_poll ? answer_poll(replay->handler, &input) : answer_read(replay, &input);
    replay->values = NULL;
    return field_ok(line) ? g_steal_pointer(&answer) : NULL;
}

static void close_replay(void *state)
{
    KedaReplay *replay = state;
    keda_handler_free(replay->handler);
    spec_free(replay->spec);
    g_free(replay);
}

const Replayer KEDA_REPLAYER = {
    .format = "hpasim-keda-recording/1", .open = open_replay, .step = step, .close = close_replay};
