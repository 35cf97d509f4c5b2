#include "sim/input/scenario/wake_settings.h"

#include "sim/spec/format.h"
#include "sim/spec/limits.h"

#define DEFAULT_IDLE_MS (300 * SECOND_MS)
#define DEFAULT_HOLD_MS (60 * SECOND_MS)
#define ROUTE_LEAST_IDLE_MS (300 * SECOND_MS)

enum {
    DEFAULT_CONCURRENCY = 100,
    DEFAULT_MAX = 100,
};

/* The proxy's own count, of the moment at which the HPA asks. */
static const MetricSource IN_FLIGHT = {.signal = SIGNAL_INFLIGHT, .scale = 1};

static void generate_hpa(Spec *spec, WorkloadSpec *workload, int32_t max)
{
    HpaMetric *metric = spec_alloc(spec, HpaMetric, 1);
    *metric = (HpaMetric){.source = HPA_SOURCE_EXTERNAL,
                          .name = "concurrency",
                          .resource = RESOURCE_KINDS,
                          .target_type = HPA_TARGET_AVERAGE_VALUE,
                          .target = (int64_t)workload->wake.target_concurrency * 1000};
    workload->hpas = spec_alloc(spec, AttachedHpa, 1);
    workload->hpas[0] = (AttachedHpa){.spec = {.name = workload->name,
                                               .min_replicas = 1,
                                               .max_replicas = max,
                                               .metrics = metric,
                                               .metric_count = 1},
                                      .owner = &WAKE_AUTOSCALER,
                                      .sources = &IN_FLIGHT,
                                      .origin = workload->wake.origin};
    workload->hpa_count = 1;
    workload->range = (ScalingRange){&WAKE_AUTOSCALER, 0, max};
}

static void list_defaults(Spec *spec, const WorkloadSpec *workload, const Field *keys, bool route_has_target)
{
    const struct {
        const char *key;
        ShortText value;
        bool said;
    } rows[] = {{"idle", format_ms(DEFAULT_IDLE_MS), false},
                {"target_concurrency", format_number(DEFAULT_CONCURRENCY), route_has_target},
                {"hold", format_ms(DEFAULT_HOLD_MS), false},
                {"max", format_number(DEFAULT_MAX), false}};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (!rows[i].said && value_kind(value_get(keys->value, rows[i].key)) == VALUE_NULL) {
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", rows[i].key, rows[i].value.text);
        }
    }
    if (text->len > 0) {
        spec_assume(spec, "%s: sleeps behind a proxy that holds requests, with %s (app.wake).",
                    workload->name, text->str);
    }
}

static void read_keys(Spec *spec, WorkloadSpec *workload, const Field *keys)
{
    WakeSpec *wake = &workload->wake;
    field_allow_keys(keys, FIELD_WORDS("idle", "target_concurrency", "hold", "max"));
    const Field idle = field_get(keys, "idle"), target = field_get(keys, "target_concurrency"),
                hold = field_get(keys, "hold"), max = field_get(keys, "max");
    const bool route_has_target = wake->target_concurrency > 0;
    wake->idle_ms = field_duration(&idle, DEFAULT_IDLE_MS, SECOND_MS, LIMIT_DURATION_MS);
    if (wake->route && wake->idle_ms < ROUTE_LEAST_IDLE_MS) {
        field_expected(&idle, "at least 300s, the least that %s can have", wake->route);
    }
    wake->target_concurrency = (int32_t)field_integer(
        &target, route_has_target ? wake->target_concurrency : DEFAULT_CONCURRENCY, 1, WAKE_MOST_CONCURRENCY);
    const TimeMs hold_ms = field_duration(&hold, DEFAULT_HOLD_MS, 1, LIMIT_DURATION_MS);
    const int32_t most = (int32_t)field_integer(&max, DEFAULT_MAX, 1, LIMIT_PODS);
    if (workload_is_autoscaled(workload)) {
        spec_assume(spec,
                    "%s: %s is not in force, as the other autoscaler is taken to have been there first.",
                    workload->name, wake->route ? "the route's scale-to-zero" : "app.wake");
        return;
    }
    workload->app.model.hold_s = time_to_s(hold_ms);
    if (workload->app.model.hold_s > workload->app.model.timeout_s) {
        spec_assume(spec, "%s: callers give up after %s (app.timeout), before the proxy's hold of %s ends.",
                    workload->name, format_duration(workload->app.model.timeout_s).text,
                    format_ms(hold_ms).text);
    }
    generate_hpa(spec, workload, most);
    list_defaults(spec, workload, keys, route_has_target);
}

static void hold_for_add_on(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    const HttpAddOn *add_on = &workload->add_on;
    ServerModel *model = &workload->app.model;
    if (model->kind == SERVER_QUEUE) {
        const Field kind = field_get(app, "kind");
        field_fail(&kind, "the KEDA HTTP add-on holds HTTP requests, and this is a queue, expected \"http\"");
    }
    if (add_on->answers_at_once) {
        return;
    }
    model->hold_s = add_on->hold_ms > 0 ? time_to_s(add_on->hold_ms)
                                        : fmin(model->timeout_s, time_to_s(LIMIT_DURATION_MS));
    if (add_on->hold_ms == 0) {
        spec_assume(spec,
                    "%s: the HTTP add-on holds a request until its caller gives up (app.timeout), as it does "
                    "from v0.14 on.",
                    workload->name);
    }
    if (!add_on->counts_arrivals) {
        spec_assume(spec,
                    "%s: every request keeps it awake, though the HTTP add-on's samples of concurrency can "
                    "miss one that takes under 500ms.",
                    workload->name);
    }
}

void wake_settings_read(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    if (workload->add_on.present) {
        hold_for_add_on(spec, workload, app);
    }
    Field field = field_get(app, "wake");
    WakeSpec *wake = &workload->wake;
    const bool switched = value_kind(field.value) == VALUE_BOOL;
    if (switched ? !value_bool(field.value) : !field_present(&field) && !wake->route) {
        *wake = (WakeSpec){0};
        return;
    }
    if (workload->app.model.kind == SERVER_QUEUE) {
        field_fail(&field,
                   "%s holds HTTP requests, and this is a queue, expected a ScaledObject or an HPA with "
                   "minReplicas 0 instead",
                   wake->route ? wake->route : "the proxy");
    }
    if (!wake->route) {
        wake->origin = spec_own(spec, origin_text(field_origin(&field)), g_free);
    }
    field.value = switched ? NULL : field.value;
    read_keys(spec, workload, &field);
}
