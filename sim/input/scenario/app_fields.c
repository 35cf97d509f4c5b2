#include "sim/input/scenario/app_fields.h"

#include <string.h>

#include "sim/input/manifests/resource_list.h"
#include "sim/input/scenario/recipe.h"
#include "sim/spec/limits.h"

bool app_field_says(const Field *field, const char *word)
{
    return g_strcmp0(value_string(field->value), word) == 0 || value_number(field->value) == INFINITY;
}

double app_field_amount(const Field *field, ResourceKind kind, double fallback)
{
    resource_list_pod_amount(field, kind); /* for its bounds; an app's amounts are not rounded */
    return field_ok(field) ? field_quantity(field, (Quantity){.real = fallback}).real : fallback;
}

TimeMs app_field_duration(const Field *app, const char *key, TimeMs fallback_ms)
{
    const Field field = field_get(app, key);
    return field_duration(&field, fallback_ms, 0, LIMIT_DURATION_MS);
}

int app_field_choice(const Field *app, const char *key, int fallback, const char *const *choices)
{
    const Field field = field_get(app, key);
    return field_choice(&field, fallback, choices);
}

Dist app_field_time_per_request(const Field *app, const char *key, double fallback_s, double least_s)
{
    const Field field = field_get(app, key);
    const Dist dist = recipe_read_dist(&field, fallback_s);
    if (dist.mean_s < least_s || dist.mean_s > time_to_s(DAY_MS)) {
        field_fail(&field, "found a mean of %.15gs, expected %s to 24h", dist.mean_s,
                   least_s > 0 ? "1us" : "0");
    }
    /* "5m" is five minutes here, and five millicores two keys further on. */
    const char *text = value_string(field.value);
    if (g_str_has_prefix(key, "cpu") && text && strcmp(text + strspn(text, "0123456789."), "m") == 0) {
        field_expected(&field,
                       "CPU time with a unit that is not also millicores: \"%ss\", or \"%.15gs\" for minutes",
                       text, dist.mean_s);
    }
    return dist;
}
