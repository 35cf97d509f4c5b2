/* PromQL text, in which names from a cluster or a user stay data. All results are for the caller to free. */
#pragma once

#include <glib.h>

/* What stands between the double quotes of a string. */
char *promql_escape(const char *value);

/* `label="value"` */
char *promql_equals(const char *label, const char *value);

/* `label=~"a|b"`, which matches those values and no others. There is at least one. */
char *promql_one_of(const char *label, const GPtrArray *values);

/* Replaces each $name that `variables` has: names and their texts in turn, and then NULL. */
char *promql_expand(const char *pattern, const char *const *variables);
