#include "models/cluster/placement_rules.h"

#include <glib.h>

static bool compares(const Requirement *requirement, const char *value)
{
    gint64 number = 0;
    if (!value || !g_ascii_string_to_signed(value, 10, G_MININT64, G_MAXINT64, &number, NULL)) {
        return false;
    }
    if (number == requirement->bound) {
        return requirement->op >= OPERATOR_GTE;
    }
    return (number > requirement->bound) ==
           (requirement->op == OPERATOR_GT || requirement->op == OPERATOR_GTE);
}

bool requirement_admits(const Requirement *requirement, const char *value)
{
    switch (requirement->op) {
    case OPERATOR_IN:
        return value && g_strv_contains(requirement->values, value);
    case OPERATOR_NOT_IN:
        return !value || !g_strv_contains(requirement->values, value);
    case OPERATOR_EXISTS:
        return value != NULL;
    case OPERATOR_DOES_NOT_EXIST:
        return value == NULL;
    default:
        return compares(requirement, value);
    }
}

bool requirements_admit(const Requirements *requirements, const Label *labels, size_t label_count)
{
    for (size_t i = 0; i < requirements->count; i++) {
        const Requirement *requirement = &requirements->items[i];
        if (!requirement_admits(requirement, labels_value(labels, label_count, requirement->key))) {
            return false;
        }
    }
    return true;
}

static bool covers_namespace(const PodSelector *selector, const char *home, const char *name)
{
    if (!selector->namespaces && !selector->namespace_selector) {
        return g_strcmp0(home, name) == 0;
    }
    const Label label = {"kubernetes.io/metadata.name", name};
    return (selector->namespaces && name && g_strv_contains(selector->namespaces, name)) ||
           (selector->namespace_selector && requirements_admit(selector->namespace_selector, &label, 1));
}

bool pod_selector_selects(const PodSelector *selector, const char *home, const PodTemplate *pod)
{
    for (; selector; selector = selector->also) {
        if (selector->selects_nothing ||
            !requirements_admit(&selector->labels, pod->labels, pod->label_count) ||
            !covers_namespace(selector, home, placement_rules_of(pod)->namespace_name)) {
            return false;
        }
    }
    return true;
}

const PlacementRules *placement_rules_of(const PodTemplate *pod)
{
    static const PlacementRules NONE = {0};
    return pod->rules ? pod->rules : &NONE;
}

bool placement_ports_clash(const PodTemplate *a, const PodTemplate *b)
{
    const PlacementRules *first = placement_rules_of(a), *second = placement_rules_of(b);
    for (size_t i = 0; i < first->port_count; i++) {
        for (size_t j = 0; j < second->port_count; j++) {
            const HostPort *one = &first->ports[i], *other = &second->ports[j];
            if (one->number == other->number && g_str_equal(one->protocol, other->protocol) &&
                (!one->address || !other->address || g_str_equal(one->address, other->address))) {
                return true;
            }
        }
    }
    return false;
}

int64_t named_amount(const NamedAmount *amounts, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(amounts[i].name, name)) {
            return amounts[i].amount;
        }
    }
    return 0;
}
