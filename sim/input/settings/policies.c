#include "sim/input/settings/policies.h"

#include "sim/input/manifests/manifest.h"
#include "sim/input/manifests/manifest_files.h"
#include "sim/input/scenario/scenario_file.h"

static void policy_clear(void *element)
{
    const Policy *policy = element;
    g_free((char *)policy->name);
    value_unref(policy->settings);
    value_unref(policy->manifests);
    value_unref(policy->remove);
    value_unref(policy->events);
}

GArray *policies_new(void)
{
    GArray *policies = g_array_new(FALSE, FALSE, sizeof(Policy));
    g_array_set_clear_func(policies, policy_clear);
    return policies;
}

static void read_entry(const Field *entry, const char *folder, Value *objects, GPtrArray *notes,
                       OpenedFiles *opened)
{
    if (value_kind(entry->value) == VALUE_MAP) {
        value_append(objects, value_ref(entry->value));
        return;
    }
    const char *written = field_string(entry, NULL);
    if (!written) {
        return;
    }
    g_autofree char *path = scenario_file_path(folder, written);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        field_fail(entry, "there is no %s, expected a file or a folder, relative to the scenario", path);
        return;
    }
    manifest_files_read(path, objects, notes, opened, entry->error);
}

void policies_read_manifests(const Field *manifests, const char *folder, Value *objects, GPtrArray *notes,
                             OpenedFiles *opened)
{
    if (value_kind(manifests->value) == VALUE_STRING) {
        read_entry(manifests, folder, objects, notes, opened);
        return;
    }
    for (size_t i = 0; i < field_count(manifests) && field_ok(manifests); i++) {
        const Field entry = field_at(manifests, i);
        read_entry(&entry, folder, objects, notes, opened);
    }
}

static bool has_policy(const GArray *policies, const char *name)
{
    for (guint i = 0; i < policies->len; i++) {
        if (g_str_equal(name, g_array_index(policies, Policy, i).name)) {
            return true;
        }
    }
    return false;
}

static void check_name(const char *name, bool repeated, const Field *place)
{
    const bool taken = repeated || g_str_equal(name, "baseline");
    if (taken || *name == '\0') {
        field_fail(place, "the name \"%s\" is %s, expected another for this policy", name,
                   taken ? "taken" : "empty");
    }
}

/* Whether it lacks what every whole object of its kind has, and tune's patches never. */
static bool is_patch(const Manifest *manifest)
{
    const Value *spec = value_get(manifest->object, "spec");
    if (manifest->kind->role == ROLE_AUTOSCALER) {
        return !value_get(spec, manifest->kind->target_key);
    }
    if (manifest->kind->role != ROLE_WORKLOAD || value_get(spec, "workloadRef")) {
        return false;
    }
    return g_str_has_prefix(manifest->kind->api_version, "apps/")
               ? !value_get(spec, "selector")
               : !value_get(value_get(spec, "template"), "spec");
}

/* Files that change nothing would compare as a tie, and look like an answer. */
static void check_objects(const Value *objects, const Field *place)
{
    bool any = false;
    for (size_t i = 0; i < value_count(objects) && field_ok(place); i++) {
        g_autoptr(Manifest) manifest = manifest_new(value_at(objects, i), place->error);
        any = any || manifest;
        if (manifest && is_patch(manifest)) {
            const Field object = manifest_field(manifest, place->error);
            field_fail(&object,
                       "this is a patch or a part, expected the whole object; make that with: kubectl patch "
                       "--local -f OBJECT.yaml --type TYPE --patch-file PATCH.yaml -o yaml, where the patch "
                       "or `tune` names the TYPE");
        }
    }
    if (!any) {
        field_fail(place, "nothing in these manifests bears on scaling, expected a workload, an autoscaler, "
                          "a LimitRange or a quota");
    }
}

static Policy read_policy(const Field *table, const char *folder, GPtrArray *notes, OpenedFiles *opened)
{
    Value *settings = value_new_map(field_origin(table));
    Policy policy = {.name = g_strdup(table->key), .settings = settings};
    for (size_t i = 0; i < field_key_count(table); i++) {
        const Field field = field_at(table, i);
        if (g_str_equal(field.key, "manifests")) {
            Value *objects = value_new_list(field_origin(&field));
            policy.manifests = objects;
            policies_read_manifests(&field, folder, objects, notes, opened);
            check_objects(objects, &field);
        } else if (g_str_equal(field.key, "remove")) {
            policy.remove = value_ref(field.value);
        } else if (g_str_equal(field.key, "events")) {
            policy.events = value_ref(field.value);
        } else {
            value_put(settings, field.key, value_ref(field.value));
        }
    }
    return policy;
}

void policies_read(GArray *policies, const Field *table, const char *folder, GPtrArray *notes,
                   OpenedFiles *opened)
{
    for (size_t i = 0; i < field_key_count(table); i++) {
        const Field field = field_at(table, i);
        check_name(field.key, false, &field); /* a table's keys differ */
        const Policy policy = read_policy(&field, folder, notes, opened);
        g_array_append_val(policies, policy);
    }
}

bool policies_add_file(GArray *policies, const char *name, const char *path, GPtrArray *notes,
                       OpenedFiles *opened, GError **error)
{
    const Origin origin = {"--policy", 0};
    Value *objects = value_new_list(origin);
    const Field place = field_root(objects, path, error);
    check_name(name, has_policy(policies, name), &place);
    const Policy policy = {.name = g_strdup(name), .settings = value_new_map(origin), .manifests = objects};
    g_array_append_val(policies, policy);
    if (field_ok(&place) && manifest_files_read(path, objects, notes, opened, error)) {
        check_objects(objects, &place);
    }
    return field_ok(&place);
}
