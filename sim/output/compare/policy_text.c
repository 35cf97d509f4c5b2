#include "sim/output/compare/policy_text.h"

#include "sim/output/common/field_changes.h"
#include "sim/output/formats/yaml_out.h"

static const Manifest *replaced_by(const Documents *documents, const Manifest *proposed)
{
    for (guint i = 0; i < documents->manifests->len; i++) {
        const Manifest *old = documents->manifests->pdata[i];
        if (g_ascii_strcasecmp(old->label, proposed->label) == 0 &&
            (!old->namespace_name || !proposed->namespace_name ||
             g_str_equal(old->namespace_name, proposed->namespace_name))) {
            return old;
        }
    }
    return NULL;
}

static void add_object(GPtrArray *phrases, const Documents *documents, const Value *object)
{
    g_autoptr(GError) refused_earlier = NULL;
    g_autoptr(Manifest) proposed = manifest_new(object, &refused_earlier);
    const Manifest *old = proposed ? replaced_by(documents, proposed) : NULL;
    if (!proposed || (old && value_equal(old->object, proposed->object))) {
        return;
    }
    g_autoptr(GArray) changes =
        old ? field_changes(value_get(old->object, "spec"), value_get(proposed->object, "spec")) : NULL;
    if (!changes || changes->len == 0) {
        sentences_add(phrases, "%s %s", old ? "replaces" : "adds", proposed->label);
    }
    for (guint i = 0; changes && i < changes->len; i++) {
        const FieldChange *field = &g_array_index(changes, FieldChange, i);
        sentences_add(phrases, "%s%s%s %s", i == 0 ? proposed->label : "", i == 0 ? ": " : "", field->path,
                      field->change);
    }
}

GPtrArray *policy_text_changes(const Comparison *comparison, size_t index)
{
    GPtrArray *phrases = g_ptr_array_new_with_free_func(g_free);
    const Policy *policy = index > 0 && index <= comparison->policy_count
                               ? inputs_policy(comparison->inputs, index - 1)
                               : &(Policy){.settings = comparison_at(comparison, index)->settings};
    for (size_t i = 0; i < value_count(policy->remove); i++) {
        sentences_add(phrases, "removes %s", value_string(value_at(policy->remove, i)));
    }
    for (size_t i = 0; i < value_count(policy->manifests); i++) {
        add_object(phrases, inputs_documents(comparison->inputs), value_at(policy->manifests, i));
    }
    for (size_t i = 0; i < value_count(policy->settings); i++) {
        g_autofree char *value = yaml_line(value_at(policy->settings, i));
        sentences_add(phrases, "%s=%s", value_key_at(policy->settings, i), value);
    }
    for (size_t i = 0; i < value_count(policy->events); i++) {
        g_autofree char *event = yaml_line(value_at(policy->events, i));
        sentences_add(phrases, "event %s", event);
    }
    return phrases;
}
