#include "sim/input/scenario/control_settings.h"

#include "sim/spec/format.h"

static TimeMs duration_of(const Field *control, const char *key, TimeMs fallback_ms, TimeMs least_ms)
{
    const Field field = field_get(control, key);
    return field_duration(&field, fallback_ms, least_ms, DAY_MS);
}

ControlSpec control_read(const Field *control)
{
    field_allow_keys(control, FIELD_WORDS("sync_period", "tolerance", "downscale_stabilization",
                                          "cpu_initialization_period", "initial_readiness_delay",
                                          "scrape_period", "housekeeping", "sync_phase", "scrape_phase",
                                          "pod_start", "endpoint_delay"));
    ControlSpec spec = {.hpa = hpa_default_flags()};
    HpaFlags *flags = &spec.hpa;
    const Field tolerance = field_get(control, "tolerance"),
                housekeeping = field_get(control, "housekeeping");
    flags->sync_period_ms = duration_of(control, "sync_period", flags->sync_period_ms, SECOND_MS);
    flags->tolerance = field_share(&tolerance, flags->tolerance, 1);
    flags->downscale_stabilization_ms =
        duration_of(control, "downscale_stabilization", flags->downscale_stabilization_ms, 0);
    flags->cpu_initialization_period_ms =
        duration_of(control, "cpu_initialization_period", flags->cpu_initialization_period_ms, 0);
    flags->initial_readiness_delay_ms =
        duration_of(control, "initial_readiness_delay", flags->initial_readiness_delay_ms, 0);
    spec.scrape_period_ms = duration_of(control, "scrape_period", 15 * SECOND_MS, SECOND_MS);
    spec.housekeeping_ms = field_duration(&housekeeping, 10 * SECOND_MS, 0, 10 * MINUTE_MS);
    if (spec.housekeeping_ms > 0 && spec.housekeeping_ms < SECOND_MS) {
        field_expected(&housekeeping, "0, or a duration of at least 1s");
    }
    spec.sync_phase_ms = duration_of(control, "sync_phase", PHASE_RANDOM, 0);
    spec.scrape_phase_ms = duration_of(control, "scrape_phase", PHASE_RANDOM, 0);
    spec.pod_start_ms = duration_of(control, "pod_start", 2 * SECOND_MS, 0);
    spec.endpoint_delay_ms = duration_of(control, "endpoint_delay", SECOND_MS, 0);
    return spec;
}

void control_list_defaults(Spec *spec, const Field *control)
{
    bool autoscaled = false, uses_tolerance = false, uses_window = false;
    for (size_t i = 0; i < spec->workload_count; i++) {
        for (size_t h = 0; h < spec->workloads[i].hpa_count; h++) {
            const HpaSpec *hpa = &spec->workloads[i].hpas[h].spec;
            autoscaled = true;
            uses_tolerance |= !hpa->has_behavior || !hpa->up.has_tolerance || !hpa->down.has_tolerance;
            uses_window |= !hpa->has_behavior || !hpa->down.has_window;
        }
    }
    const ControlSpec *in_force = &spec->control;
    const struct {
        const char *key;
        ShortText value;
        bool matters;
    } rows[] = {
        {"sync_period", format_ms(in_force->hpa.sync_period_ms), autoscaled},
        {"tolerance", format_percent(in_force->hpa.tolerance), uses_tolerance},
        {"downscale_stabilization", format_ms(in_force->hpa.downscale_stabilization_ms), uses_window},
        {"scrape_period", format_ms(in_force->scrape_period_ms), autoscaled},
        {"housekeeping", format_ms(in_force->housekeeping_ms), autoscaled},
        {"pod_start", format_ms(in_force->pod_start_ms), true},
        {"endpoint_delay", format_ms(in_force->endpoint_delay_ms), true},
    };
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (rows[i].matters && value_kind(value_get(control->value, rows[i].key)) == VALUE_NULL) {
            g_string_append_printf(line, "%s%s %s", line->len > 0 ? ", " : "", rows[i].key,
                                   rows[i].value.text);
        }
    }
    if (line->len > 0) {
        spec_assume(spec, "Control defaults: %s.", line->str);
    }
}
