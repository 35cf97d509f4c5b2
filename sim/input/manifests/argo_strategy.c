/* What is refused here, Argo Rollouts marks InvalidSpec (pkg/apis/rollouts/validation). */
#include "sim/input/manifests/argo_strategy.h"

#include "sim/input/manifests/rollout_gaps.h"

enum {
    DEFAULT_MAX_WEIGHT = 100,
    DEFAULT_SCALE_DOWN_DELAY_S = 30
};

static CanaryStep step_to(int32_t weight)
{
    return (CanaryStep){.weight = weight, .scale_replicas = CANARY_UNSET, .scale_weight = CANARY_UNSET};
}

static int32_t read_count(const Field *map, const char *key, int32_t fallback, int32_t most)
{
    const Field field = field_get(map, key);
    return (int32_t)field_integer(&field, fallback, 0, most);
}

static TimeMs read_scale_down_delay_ms(const Field *strategy)
{
    return read_count(strategy, "scaleDownDelaySeconds", DEFAULT_SCALE_DOWN_DELAY_S, INT32_MAX) * SECOND_MS;
}

static void leave_out(Reading *reading, const Field *map, const char *const *keys, const char *consequence)
{
    for (; *keys; keys++) {
        const Field field = field_get(map, *keys);
        if (value_count(field.value) > 0) {
            const char *what = spec_printf(reading->spec, "canary %s", *keys);
            rollout_gaps_add(reading, &field, what, consequence);
        }
    }
}

static void assume_no_promotion(Reading *reading)
{
    spec_assume(reading->spec, "%s: nobody promotes its rollouts, so a pause without an end lasts the run.",
                reading->workload->name);
}

static TimeMs read_pause_ms(Reading *reading, const Field *pause)
{
    const Field duration = field_get(pause, "duration");
    gint64 seconds = 0;
    if (!field_present(&duration)) {
        assume_no_promotion(reading);
        return TIME_NEVER;
    }
    const char *text = value_string(duration.value);
    return text && g_ascii_string_to_signed(text, 10, 0, INT32_MAX, &seconds, NULL)
               ? seconds * SECOND_MS
               : field_duration(&duration, 0, 0, INT32_MAX * SECOND_MS);
}

static void require_router(const CanaryPlan *plan, const Field *field)
{
    if (!plan->routed) {
        field_fail(field, "needs trafficRouting, expected that too, or this to be left out");
    }
}

static CanaryStep read_step(Reading *reading, const CanaryPlan *plan, const Field *entry, CanaryStep step)
{
    field_allow_keys(entry, FIELD_WORDS("setWeight", "pause", "setCanaryScale", "analysis", "experiment",
                                        "setHeaderRoute", "setMirrorRoute", "plugin"));
    const Field pause = field_get(entry, "pause"), scale = field_get(entry, "setCanaryScale");
    step.weight = read_count(entry, "setWeight", step.weight, plan->max_weight);
    step.pauses = field_present(&pause);
    step.pause_ms = step.pauses ? read_pause_ms(reading, &pause) : 0;
    if (field_present(&scale)) {
        const Field match = field_get(&scale, "matchTrafficWeight");
        require_router(plan, &scale);
        step.scale_replicas = read_count(&scale, "replicas", CANARY_UNSET, INT32_MAX);
        step.scale_weight = read_count(&scale, "weight", CANARY_UNSET, plan->max_weight);
        if (field_bool(&match, false)) {
            step.scale_replicas = step.scale_weight = CANARY_UNSET;
        }
    }
    leave_out(reading, entry, FIELD_WORDS("analysis", "experiment", "plugin"),
              "the step passes at once, and starts no pods");
    leave_out(reading, entry, FIELD_WORDS("setHeaderRoute", "setMirrorRoute"),
              "the canary gets only the requests of its weight");
    return step;
}

void argo_canary_read(Reading *reading, const Field *canary)
{
    const Field list = field_get(canary, "steps"), routing = field_get(canary, "trafficRouting"),
                dynamic = field_get(canary, "dynamicStableScale"),
                max_weight = field_get(&routing, "maxTrafficWeight");
    const size_t count = field_count(&list);
    CanaryPlan *plan = spec_alloc(reading->spec, CanaryPlan, 1);
    CanaryStep *steps = spec_alloc(reading->spec, CanaryStep, count + 1);
    *plan = (CanaryPlan){.steps = steps,
                         .step_count = count + 1,
                         .max_weight = (int32_t)field_integer(&max_weight, DEFAULT_MAX_WEIGHT, 1, INT32_MAX),
                         .routed = field_present(&routing),
                         .dynamic_stable = field_bool(&dynamic, false),
                         .min_pods = read_count(canary, "minPodsPerReplicaSet", 0, INT32_MAX)};
    if (plan->dynamic_stable) {
        require_router(plan, &dynamic);
    } else if (plan->routed) {
        plan->scale_down_delay_ms = read_scale_down_delay_ms(canary);
    }
    for (size_t i = 0; i < count; i++) {
        const Field entry = field_at(&list, i);
        steps[i] = read_step(reading, plan, &entry, i > 0 ? steps[i - 1] : step_to(0));
    }
    steps[count] = step_to(plan->max_weight);
    leave_out(reading, canary, FIELD_WORDS("analysis"), "the analysis never aborts the rollout");
    leave_out(reading, canary, FIELD_WORDS("antiAffinity"), "new pods may share a node with old ones");
    leave_out(reading, canary, FIELD_WORDS("replicaProgressThreshold"), "each step waits for all its pods");
    reading->workload->canary = count > 0 || plan->routed ? plan : NULL;
}

void argo_blue_green_read(Reading *reading, const Field *blue_green)
{
    enum {
        PREVIEW,
        WAIT,
        SWITCH,
        STEP_COUNT
    };
    const Field automatic = field_get(blue_green, "autoPromotionEnabled");
    CanaryPlan *plan = spec_alloc(reading->spec, CanaryPlan, 1);
    CanaryStep *steps = spec_alloc(reading->spec, CanaryStep, STEP_COUNT);
    *plan = (CanaryPlan){.steps = steps,
                         .step_count = STEP_COUNT,
                         .max_weight = DEFAULT_MAX_WEIGHT,
                         .routed = true,
                         .scale_down_delay_ms = read_scale_down_delay_ms(blue_green)};
    steps[PREVIEW] = steps[WAIT] =
        (CanaryStep){.scale_replicas = read_count(blue_green, "previewReplicaCount", CANARY_UNSET, INT32_MAX),
                     .scale_weight = plan->max_weight};
    steps[WAIT].pauses = true;
    steps[WAIT].pause_ms = read_count(blue_green, "autoPromotionSeconds", 0, INT32_MAX) * SECOND_MS;
    if (!field_bool(&automatic, true)) {
        steps[WAIT].pause_ms = TIME_NEVER;
        assume_no_promotion(reading);
    }
    steps[SWITCH] = step_to(plan->max_weight);
    leave_out(reading, blue_green, FIELD_WORDS("prePromotionAnalysis", "postPromotionAnalysis"),
              "the analysis passes at once");
    leave_out(reading, blue_green, FIELD_WORDS("antiAffinity"), "new pods may share a node with old ones");
    reading->workload->canary = plan;
}
