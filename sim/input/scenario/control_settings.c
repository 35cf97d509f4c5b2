#include "sim/input/scenario/control_settings.h"

#include "sim/input/scenario/keys/scenario_keys.h"

ControlSpec control_read(const Field *control, const Kubernetes *kubernetes)
{
    ControlSpec spec = {.hpa = hpa_default_flags(),
                        .sync_phase_ms = PHASE_RANDOM,
                        .scrape_phase_ms = PHASE_RANDOM,
                        .node_monitor_grace_ms = (kubernetes->minor >= 32 ? 50 : 40) * SECOND_MS};
    keys_read(&CONTROL_KEYS, control, &spec);
    if (spec.housekeeping_ms > 0 && spec.housekeeping_ms < SECOND_MS) {
        const Field housekeeping = field_get(control, "housekeeping");
        field_expected(&housekeeping, "0, or a duration of at least 1s");
    }
    return spec;
}

void control_list_defaults(Spec *spec, const Field *control)
{
    unsigned conditions = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        for (size_t h = 0; h < spec->workloads[i].hpa_count; h++) {
            const HpaSpec *hpa = &spec->workloads[i].hpas[h].spec;
            const bool has_tolerance = hpa->has_behavior && hpa->up.has_tolerance && hpa->down.has_tolerance;
            const bool has_window = hpa->has_behavior && hpa->down.has_window;
            conditions |= IF_HPA | (has_tolerance ? 0 : IF_HPA_WITHOUT_TOLERANCE) |
                          (has_window ? 0 : IF_HPA_WITHOUT_WINDOW);
        }
    }
    g_autofree char *defaults = keys_assumed(&CONTROL_KEYS, control, &spec->control, conditions);
    if (defaults) {
        spec_assume(spec, "Control defaults: %s.", defaults);
    }
}
