#include "sim/input/settings/patch.h"

#include "sim/input/settings/helm_chart.h"
#include "sim/input/settings/settings.h"

static Value *pick(const Value *map, const char *const *keys)
{
    Value *picked = value_new_map(value_origin(map));
    for (; *keys; keys++) {
        if (value_string(value_get(map, *keys))) {
            value_put(picked, *keys, value_ref(value_get(map, *keys)));
        }
    }
    return picked;
}

/* NULL if the object is not valid in the version that it names. */
static const Value *converted(const Manifest *manifest, const Value *object)
{
    g_autoptr(GError) problem = NULL;
    const Field field = field_root(object, NULL, &problem);
    return manifest->kind->convert ? manifest->kind->convert(&field) : value_ref(object);
}

static bool has_version(const Value *object, const char *version)
{
    return g_strcmp0(value_string(value_get(object, "apiVersion")), version) == 0;
}

/* The written object with each changed key of `spec` carried back. NULL unless that means the same. */
static const Value *in_written_version(const Manifest *manifest, const Value *before)
{
    const Value *spec = value_get(manifest->object, "spec");
    Value *own_spec = value_copy(value_get(manifest->written, "spec"));
    for (size_t i = 0; i < value_count(spec); i++) {
        const char *key = value_key_at(spec, i);
        const Value *value = value_at(spec, i);
        if (value_equal(value_get(value_get(before, "spec"), key), value)) {
            continue;
        }
        if (g_str_equal(key, "metrics") && has_version(manifest->written, "autoscaling/v1")) {
            key = "targetCPUUtilizationPercentage";
            value = value_get(value_get(value_get(value_at(value, 0), "resource"), "target"),
                              "averageUtilization");
        }
        if (value) {
            value_put(own_spec, key, value_ref(value));
        }
    }
    g_autoptr(Value) own = value_copy(manifest->written);
    value_put(own, "spec", own_spec);
    g_autoptr(Value) meaning = (Value *)converted(manifest, own);
    return value_equal(meaning, manifest->object) ? g_steal_pointer(&own) : NULL;
}

static bool is_changed(const Manifest *manifest)
{
    g_autoptr(Value) before = (Value *)converted(manifest, manifest->written);
    return !value_equal(before, manifest->object);
}

/* The live object has a defaulted `rollingUpdate`, which the API server refuses beside this type. */
static void unset_rolling_update(Value *spec, Value *operations, const char *key, const char *type)
{
    const Value *strategy = value_get(spec, key);
    if (g_strcmp0(value_string(value_get(strategy, "type")), type) == 0) {
        Value *whole = value_copy(strategy);
        value_put(whole, "rollingUpdate", value_new_null(value_origin(strategy)));
        g_autofree char *pointer = g_strdup_printf("/spec/%s/rollingUpdate", key);
        diff_append_operation(operations, "add", pointer, value_get(whole, "rollingUpdate"));
        value_put(spec, key, whole);
    }
}

/* Only for these does the API server take a strategic merge patch. */
static bool is_built_in(const char *api_version)
{
    return g_regex_match_simple("^(v1$|(apps|batch|extensions)/)", api_version, 0, 0);
}

static void put_changes(ObjectPatch *patch, const Value *after)
{
    const Value *old = value_get(patch->written, "spec"), *new = value_get(after, "spec");
    const bool built_in = is_built_in(patch->api_version);
    patch->type = diff_type(old, new, built_in);
    /* A JSON patch would fit the old version's fields, which the cluster's object in the new one lacks. */
    if (patch->moved_from && patch->type == PATCH_JSON) {
        patch->type = built_in ? PATCH_STRATEGIC : PATCH_MERGE;
    }
    Value *operations = value_new_list(value_origin(after));
    if (patch->moved_from) {
        diff_append_operation(operations, "replace", "/apiVersion", value_get(after, "apiVersion"));
    }
    diff_append_operations(operations, "/spec", old, new);
    g_autoptr(Value) differing = (Value *)diff_merge(old, new, patch->type == PATCH_STRATEGIC);
    Value *spec = value_copy(differing);
    unset_rolling_update(spec, operations, "strategy", "Recreate");
    unset_rolling_update(spec, operations, "updateStrategy", "OnDelete");

    g_autoptr(Value) merged = pick(after, FIELD_WORDS("apiVersion", "kind"));
    value_put(merged, "metadata", pick(value_get(after, "metadata"), FIELD_WORDS("name", "namespace")));
    value_put(merged, "spec", spec);
    patch->operations = operations;
    patch->changes = value_ref(patch->type == PATCH_JSON ? operations : merged);
}

static ObjectPatch *object_patch_new(const Manifest *manifest)
{
    const bool current = has_version(manifest->written, manifest->kind->api_version);
    g_autoptr(Value) before = (Value *)converted(manifest, manifest->written);
    g_autoptr(Value) own = current ? NULL : (Value *)in_written_version(manifest, before);
    const Value *after = own ? own : manifest->object;

    ObjectPatch *patch = g_new0(ObjectPatch, 1);
    patch->label = g_strdup(manifest->label);
    patch->written = value_ref(manifest->written);
    patch->whole = value_ref(after);
    patch->api_version = g_intern_string(value_string(value_get(after, "apiVersion")));
    patch->before = value_ref(value_get(before, "spec"));
    patch->after = value_ref(value_get(manifest->object, "spec"));
    patch->served = !own || !manifest->converted_from;
    if (!current && !own) {
        patch->moved_from = g_strdup(value_string(value_get(manifest->written, "apiVersion")));
    }
    put_changes(patch, after);
    return patch;
}

static void object_patch_free(void *data)
{
    ObjectPatch *patch = data;
    g_free(patch->label);
    value_unref(patch->written);
    value_unref(patch->whole);
    value_unref(patch->changes);
    value_unref(patch->operations);
    value_unref(patch->before);
    value_unref(patch->after);
    g_free(patch->moved_from);
    g_free(patch);
}

void patch_free(Patch *patch)
{
    g_ptr_array_unref(patch->objects);
    g_ptr_array_unref(patch->helm);
    value_unref(patch->elsewhere);
    g_free(patch);
}

/* One at a time, to see which of them reach the scenario. */
static bool apply_settings(Patch *patch, Documents *documents, const Value *settings, GError **error)
{
    for (size_t i = 0; i < value_count(settings) && !*error; i++) {
        g_autoptr(Value) scenario = (Value *)value_ref(documents->scenario);
        g_autoptr(Value) one = value_new_map(value_origin(settings));
        value_put(one, value_key_at(settings, i), value_ref(value_at(settings, i)));
        const Field field = field_root(one, NULL, error);
        settings_apply(documents, &field, NULL);
        if (documents->scenario != scenario) {
            value_put(patch->elsewhere, value_key_at(settings, i), value_ref(value_at(settings, i)));
        }
    }
    return !*error;
}

/* Leaves the documents linked, with the settings applied. */
static Patch *patch_documents(Documents *documents, const Value *settings, GError **error)
{
    g_autoptr(Patch) patch = g_new0(Patch, 1);
    patch->objects = g_ptr_array_new_with_free_func(object_patch_free);
    patch->helm = g_ptr_array_new_with_free_func((GDestroyNotify)helm_values_free);
    patch->elsewhere = value_new_map(value_origin(documents->scenario));
    if (!documents_link(documents, error)) {
        return NULL;
    }
    for (guint i = 0; i < documents->manifests->len; i++) {
        patch->holds_options |= is_changed(documents->manifests->pdata[i]);
    }
    if (!apply_settings(patch, documents, settings, error)) {
        return NULL;
    }
    int autoscalers = 0;
    for (guint i = 0; i < documents->manifests->len; i++) {
        const Manifest *manifest = documents->manifests->pdata[i];
        if (is_changed(manifest)) {
            g_ptr_array_insert(patch->objects, manifest->kind->role == ROLE_AUTOSCALER ? autoscalers++ : -1,
                               object_patch_new(manifest));
        }
    }
    return g_steal_pointer(&patch);
}

Patch *patch_of_policy(const Inputs *inputs, const Policy *policy, GError **error)
{
    g_autoptr(Documents) documents = documents_copy(inputs_documents(inputs));
    const Field removals = field_root(policy->remove, "remove", error);
    documents_remove(documents, &removals);
    return documents_add(documents, policy->manifests, true, error)
               ? patch_documents(documents, policy->settings, error)
               : NULL;
}

Patch *patch_new(const Inputs *inputs, const Value *settings, GError **error)
{
    return patch_of_policy(inputs, &(Policy){.settings = settings}, error);
}

Patch *patch_new_with_helm(const Inputs *inputs, const Value *settings, const char *chart, GError **error)
{
    g_autoptr(Documents) documents = documents_copy(inputs_documents(inputs));
    Patch *patch = helm_chart_check(chart, error) ? patch_documents(documents, settings, error) : NULL;
    for (guint i = 0; patch && i < documents->workloads->len; i++) {
        HelmValues *helm = helm_values_new(documents->workloads->pdata[i], chart);
        if (helm) {
            g_ptr_array_add(patch->helm, helm);
        }
    }
    return patch;
}
