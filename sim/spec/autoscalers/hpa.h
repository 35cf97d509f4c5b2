/* The HPA's settings and tuning ranges, also for the autoscalers that generate one. */
#pragma once

#include "sim/spec/tuning_ranges.h"

/* Under `hpa.`. */
AutoscalerSetting hpa_setting(const Spec *spec, const HpaSpec *hpa, SettingKind kind);

/* The path of one metric's target, for the caller to free. */
char *hpa_target_path(const HpaSpec *hpa, size_t metric);

void hpa_tune_target(TuningRanges *ranges, const HpaSpec *hpa, size_t metric);
void hpa_tune_behavior(TuningRanges *ranges, const HpaSpec *hpa);
