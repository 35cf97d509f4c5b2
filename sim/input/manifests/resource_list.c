#include "sim/input/manifests/resource_list.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/spec/format.h"

static const struct {
    int64_t amount;
    const char *text;
} MOST[RESOURCE_KINDS] = {[RESOURCE_CPU] = {INT64_C(1000000) * 1000, "1,000,000 cores"},
                          [RESOURCE_MEMORY] = {INT64_C(32) << 40, "32Ti"},
                          [RESOURCE_GPU] = {1000000, "1,000,000 devices"}};

ResourceKind resource_list_kind(const char *name)
{
    return g_str_equal(name, "cpu")         ? RESOURCE_CPU
           : g_str_equal(name, "memory")    ? RESOURCE_MEMORY
           : g_str_has_suffix(name, "/gpu") ? RESOURCE_GPU
                                            : RESOURCE_KINDS;
}

int64_t resource_list_amount(const Field *field, ResourceKind kind)
{
    const Quantity quantity = field_quantity(field, (Quantity){0});
    if (quantity.milli < 0) {
        field_expected(field, "a quantity of 0 or more");
    } else if (kind == RESOURCE_GPU && quantity.milli % 1000 != 0) {
        field_expected(field, "a whole number of devices");
    }
    if (!field_present(field) || !field_ok(field)) {
        return RESOURCE_UNSET;
    }
    return kind == RESOURCE_CPU ? quantity.milli : quantity.whole;
}

int64_t resource_list_pod_amount(const Field *field, ResourceKind kind)
{
    const int64_t amount = resource_list_amount(field, kind);
    if (kind != RESOURCE_KINDS && amount > MOST[kind].amount) {
        field_expected(field, "at most the limit of %s", MOST[kind].text);
        return RESOURCE_UNSET;
    }
    return amount;
}

int64_t resource_list_ceiling(Spec *spec, const Field *field, ResourceKind kind)
{
    const int64_t amount = resource_list_amount(field, kind);
    if (kind == RESOURCE_KINDS || amount <= MOST[kind].amount) {
        return amount;
    }
    g_autofree char *place = origin_text(field_origin(field));
    g_autofree char *found = value_describe(field->value);
    const char *text = value_string(field->value);
    const bool slip = kind == RESOURCE_CPU && text && g_str_has_suffix(text, "M");
    spec_assume(spec, "The %s ceiling of %s (%s) is taken as %s, the most that a pod can have%s.",
                resource_name(kind), found, place, MOST[kind].text,
                slip ? "; M means millions, and m thousandths" : "");
    return MOST[kind].amount;
}

static Resources read_list(Reading *reading, const Field *list, bool ceilings)
{
    static const char *const STANDARD[] = {"cpu", "memory", "ephemeral-storage", NULL};
    Resources resources = RESOURCES_UNSET;
    for (size_t i = 0; i < field_key_count(list); i++) {
        const Field item = field_at(list, i);
        if (!g_strv_contains(STANDARD, item.key) && !strchr(item.key, '/') &&
            !g_str_has_prefix(item.key, "hugepages-")) {
            g_autofree char *hint = suggest_text(item.key, STANDARD);
            field_fail(&item, "unknown resource, %s%s", hint,
                       g_str_equal(item.key, "gpu") ? ", or a name with a domain such as nvidia.com/gpu"
                                                    : "");
        }
        const ResourceKind kind = resource_list_kind(item.key);
        const int64_t amount = ceilings ? resource_list_ceiling(reading->spec, &item, kind)
                                        : resource_list_pod_amount(&item, kind);
        if (kind != RESOURCE_KINDS) {
            resources.of[kind] = amount;
        } else if (!reading->workload && reading->manifest->kind->role != ROLE_DAEMON) {
            reading_leave_out(reading, &item);
        }
    }
    return resources;
}

Resources resource_list_read(Reading *reading, const Field *list)
{
    return read_list(reading, list, false);
}

Resources resource_list_read_ceilings(Reading *reading, const Field *list)
{
    return read_list(reading, list, true);
}

void resource_list_check_at_most(const Field *list, Resources amounts, Resources most, const char *most_name)
{
    for (size_t i = 0; i < field_key_count(list); i++) {
        const Field item = field_at(list, i);
        const ResourceKind kind = resource_list_kind(item.key);
        if (kind != RESOURCE_KINDS && most.of[kind] != RESOURCE_UNSET && amounts.of[kind] > most.of[kind]) {
            field_expected(&item, "at most %s, which is %s", most_name,
                           format_resource(kind, most.of[kind]).text);
        }
    }
}
