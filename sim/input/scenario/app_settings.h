/* One workload's entry under `apps`, with what "*" gives it. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/input/document/remarks.h"

/* A reference to the workload's entry laid over "*", table by table; NULL if there is neither. */
const Value *app_settings_merge(const Field *apps, const char *workload);

/* The keys that need no admitted pod, but for `load`. */
void app_settings_read(WorkloadSpec *workload, const Field *app);

/* Adds an assumption that names the keys which mean nothing for this kind of app. */
void app_settings_list_ignored(Spec *spec, const WorkloadSpec *workload, const Field *app);

/* For a workload with a load: the defaults that shape its result, as "key value". */
void app_settings_list_defaults(const WorkloadSpec *workload, const Field *app, Remarks *defaults);

/* Cores or bytes, within the bounds of a pod. */
double app_settings_amount(const Field *field, ResourceKind kind, double fallback);

/* The time under `key`, whose mean is from `least_s` to a day. */
Dist app_settings_time_per_request(const Field *app, const char *key, double fallback_s, double least_s);

/* Whether the field is `word`, such as "never", or infinity. */
bool app_settings_says(const Field *field, const char *word);
