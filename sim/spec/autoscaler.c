#include "sim/spec/workload.h"

#define NAMED_ROW(name) {&name##_AUTOSCALER, #name},

char *autoscaler_key(const Autoscaler *autoscaler)
{
    static const struct {
        const Autoscaler *autoscaler;
        const char *name;
    } ROWS[] = {EACH_AUTOSCALER(NAMED_ROW)};
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++) {
        if (ROWS[i].autoscaler == autoscaler) {
            return g_ascii_strdown(ROWS[i].name, -1);
        }
    }
    g_assert_not_reached();
}

void autoscaler_attach(WorkloadSpec *workload, const Autoscaler *autoscaler)
{
    if (!workload->range.by) {
        const ReplicaBounds bounds = autoscaler->bounds(workload);
        workload->range = (ScalingRange){autoscaler, bounds.min, bounds.max};
    }
}

AutoscalerSetting autoscaler_setting(const Spec *spec, const WorkloadSpec *workload, SettingKind kind)
{
    const Autoscaler *by = workload->range.by;
    return by && by->setting ? by->setting(spec, workload, kind) : (AutoscalerSetting){0};
}

bool autoscaler_exposes_hpa(const WorkloadSpec *workload)
{
    const Autoscaler *by = workload->range.by;
    return by && by->exposes_hpa && workload_has_hpa(workload) && by->exposes_hpa(workload);
}

LoadTarget autoscaler_load_target(const WorkloadSpec *workload)
{
    const Autoscaler *by = workload->range.by;
    return by && by->load_target && !workload_has_hpa(workload) ? by->load_target(workload)
                                                                : (LoadTarget){SIGNAL_RPS, NAN, 0};
}

char *autoscaler_setting_text(AutoscalerSetting setting, double value)
{
    g_assert(setting.path);
    return g_strdup_printf("%s=%.15g%s", setting.path, value, setting.unit ? setting.unit : "");
}
