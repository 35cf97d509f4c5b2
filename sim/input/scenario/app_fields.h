/* The kinds of value that an app's keys take. */
#pragma once

#include "models/cluster/pod_template.h"
#include "models/traffic/server_model.h"
#include "sim/input/document/field.h"

/* Whether the field is `word`, such as "never", or infinity. */
bool app_field_says(const Field *field, const char *word);

/* Cores or bytes, within the bounds of a pod. */
double app_field_amount(const Field *field, ResourceKind kind, double fallback);

TimeMs app_field_duration(const Field *app, const char *key, TimeMs fallback_ms);

/* The index of the word under `key`. */
int app_field_choice(const Field *app, const char *key, int fallback, const char *const *choices);

/* The time under `key`, whose mean is from `least_s` to a day. */
Dist app_field_time_per_request(const Field *app, const char *key, double fallback_s, double least_s);
