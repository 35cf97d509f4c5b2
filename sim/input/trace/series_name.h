/* A series with labels is named as PromQL prints it, whatever it came from: `metric{key="value",...}`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `name` is the metric, which may be empty, and the labels so far. */
void series_name_add_label(GString *name, const char *key, const char *value);

/* `wanted` is the whole name, the metric, KEY=VALUE, KEY:VALUE or the value of any label. NULL wants all. */
bool series_name_is_wanted(const char *name, const char *wanted);
