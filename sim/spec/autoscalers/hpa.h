/* The HPA's settings and tuning ranges, also for the autoscalers that generate one. */
#pragma once

#include "sim/spec/tuning_ranges.h"

/* Those of the workload's first HPA. */
ReplicaBounds hpa_bounds(const WorkloadSpec *workload);

/* Under `hpa.`. */
AutoscalerSetting hpa_setting(const Spec *spec, const HpaSpec *hpa, SettingKind kind);

/* Those that only an HPA has. */
typedef struct {
    AutoscalerSetting tolerance_up, tolerance_down, window_up;
} HpaBehaviorSettings;

HpaBehaviorSettings hpa_behavior_settings(const Spec *spec, const HpaSpec *hpa);

/* The path of one metric's target, for the caller to free. */
char *hpa_target_path(const HpaSpec *hpa, size_t metric);

void hpa_tune_target(TuningRanges *ranges, const HpaSpec *hpa, size_t metric);
void hpa_tune_behavior(TuningRanges *ranges, const HpaSpec *hpa);
