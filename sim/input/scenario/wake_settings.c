#include "sim/input/scenario/wake_settings.h"

#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/spec/limits.h"

#define ROUTE_LEAST_IDLE_MS (300 * SECOND_MS)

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
    autoscaler_attach(workload, &WAKE_AUTOSCALER);
}

/* A proxy's timeout changes nothing if the callers give up first. */
static void check_timeout(Spec *spec, const WorkloadSpec *workload, const char *what, TimeMs timeout_ms)
{
    if (timeout_ms > 0 && time_to_s(timeout_ms) < workload->app.model.timeout_s) {
        spec_not_modelled(
            spec, workload->name, what,
            spec_printf(spec,
                        "the proxy ends requests after %s, which the run does not; set app.timeout to that",
                        format_ms(timeout_ms).text));
    }
}

static void read_keys(Spec *spec, WorkloadSpec *workload, const Field *field)
{
    WakeSpec *wake = &workload->wake;
    WakeKeys keys = {0};
    keys_read(&WAKE_KEYS, field, &keys);
    wake->idle_ms = keys.idle_ms;
    if (wake->route && wake->idle_ms < ROUTE_LEAST_IDLE_MS) {
        const Field idle = field_get(field, "idle");
        field_expected(&idle, "at least 300s, the least that %s can have", wake->route);
    }
    const bool route_has_target = wake->target_concurrency > 0;
    if (!route_has_target || keys_written(field, "target_concurrency")) {
        wake->target_concurrency = keys.target_concurrency;
    }
    if (workload_is_autoscaled(workload)) {
        spec_assume(spec,
                    "%s: %s is not in force, as the other autoscaler is taken to have been there first.",
                    workload->name, wake->route ? "the route's scale-to-zero" : "app.wake");
        return;
    }
    check_timeout(spec, workload, "HTTPRoute timeouts", wake->timeout_ms);
    workload->app.model.hold_s = time_to_s(keys.hold_ms);
    if (workload->app.model.hold_s > workload->app.model.timeout_s) {
        spec_assume(spec, "%s: callers give up after %s (app.timeout), before the proxy's hold of %s ends.",
                    workload->name, format_duration(workload->app.model.timeout_s).text,
                    format_ms(keys.hold_ms).text);
    }
    generate_hpa(spec, workload, keys.max);
    g_autofree char *defaults =
        keys_assumed(&WAKE_KEYS, field, &keys, route_has_target ? 0 : IF_ROUTE_WITHOUT_TARGET);
    if (defaults) {
        spec_assume(spec, "%s: scales to zero behind a proxy that holds requests, with %s (app.wake).",
                    workload->name, defaults);
    }
}

static void hold_for_add_on(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    const HttpAddOn *add_on = &workload->add_on;
    ServerModel *model = &workload->app.model;
    if (model->kind == SERVER_QUEUE) {
        const Field kind = field_get(app, "kind");
        field_fail(&kind, "the KEDA HTTP add-on holds HTTP requests, and this is a queue, expected \"http\"");
    }
    check_timeout(spec, workload, "timeouts.responseHeader", add_on->header_timeout_ms);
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
        spec_assume(
            spec,
            "%s: every request keeps it above zero, though the HTTP add-on's samples of concurrency can "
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
