#include "sim/input/manifests/manifest.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/document/value_path.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/object_shape.h"

enum {
    LONGEST_LABEL = 63,
    LONGEST_SUBDOMAIN = 253,
};

const ManifestKind *manifest_kind_at(size_t index)
{
    return index < BUILT_IN_KIND_COUNT ? &BUILT_IN_KINDS[index]
                                       : autoscaler_inputs_kind_at(index - BUILT_IN_KIND_COUNT);
}

static size_t group_length(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) + 1 : 0;
}

static bool same_group(const char *a, const char *b)
{
    return group_length(a) == group_length(b) && strncmp(a, b, group_length(a)) == 0;
}

/* No custom resource can be in a group without a dot, so there a near miss is a slip and not another kind. */
static void refuse_near_miss(const Field *version, const Field *kind)
{
    const char *api_version = value_string(version->value);
    const char *name = value_string(kind->value);
    const ManifestKind *row;
    for (size_t i = 0; !strchr(api_version, '.') && (row = manifest_kind_at(i)); i++) {
        if (row->shares_name || row->only_named || manifest_role_is_lenient(row->role)) {
            continue;
        }
        if (g_str_equal(name, row->name)) {
            field_expected(version, "%s for a %s", row->api_version, row->name);
        } else if (same_group(api_version, row->api_version) &&
                   suggest_nearest(name, FIELD_WORDS(row->name))) {
            field_fail(kind, "%s has no kind %s, did you mean \"%s\"?", api_version, name, row->name);
        }
    }
}

static const ManifestKind *find_kind(const Field *object)
{
    if (value_kind(object->value) != VALUE_MAP) {
        field_expected(object, "a Kubernetes object, with apiVersion, kind and metadata");
    }
    const Field kind = field_require(object, "kind");
    const Field version = field_require(object, "apiVersion");
    const char *name = field_string(&kind, NULL);
    const char *api_version = field_string(&version, NULL);
    if (!field_ok(object)) {
        return NULL;
    }
    const ManifestKind *row;
    for (size_t i = 0; (row = manifest_kind_at(i)); i++) {
        const bool in_group =
            same_group(api_version, row->api_version) || g_strcmp0(api_version, row->former_version) == 0;
        if (g_ascii_strcasecmp(name, row->name) == 0 && !g_str_equal(name, row->name) && in_group) {
            field_fail(&kind, "%s has no kind %s, did you mean \"%s\"?", api_version, name, row->name);
            return NULL;
        }
        if (g_str_equal(name, row->name) && in_group) {
            const char *own_name = value_string(value_get(value_get(object->value, "metadata"), "name"));
            if (row->only_named && g_strcmp0(own_name, row->only_named) != 0) {
                return NULL;
            }
            if (!manifest_role_is_lenient(row->role) && !row->convert &&
                !g_str_equal(api_version, row->api_version)) {
                field_expected(&version, "%s for a %s", row->api_version, row->name);
            }
            return field_ok(object) ? row : NULL;
        }
    }
    refuse_near_miss(&version, &kind);
    return field_ok(object) && object_bears_on_scaling(object->value) ? &OTHER_KIND : NULL;
}

const char *manifest_read_name(const Field *field, bool dots)
{
    const char *name = field_string(field, "");
    const size_t length = strlen(name);
    const size_t longest = dots ? LONGEST_SUBDOMAIN : LONGEST_LABEL;
    const bool valid = length > 0 && length <= longest && g_ascii_isalnum(name[0]) &&
                       g_ascii_isalnum(name[length - 1]) && (dots || !strchr(name, '.')) &&
                       strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.") == length;
    if (strstr(name, "{{")) {
        field_expected(field, "a name; render a Helm chart first: helm template CHART | hpasim run -");
    } else if (!valid) {
        field_expected(
            field,
            "a name of up to %zu lower-case letters, digits and %s, with a letter or digit at each end",
            longest, dots ? "\"-\" or \".\"" : "\"-\"");
    }
    return field_ok(field) ? name : "";
}

static void read_identity(Manifest *manifest, GError **error)
{
    const Field object = field_root(manifest->object, manifest->kind->name, error);
    const Field metadata = field_get(&object, "metadata");
    const Field name = field_get(&metadata, "name");
    const Field namespace_name = field_get(&metadata, "namespace");
    if (manifest_role_is_lenient(manifest->kind->role)) {
        const Field prefix = field_get(&metadata, "generateName");
        manifest->name = field_string(&name, field_string(&prefix, "unnamed"));
    } else {
        manifest->name = manifest_read_name(&name, true);
    }
    const bool named = *field_string(&namespace_name, "") != '\0';
    if (named) {
        manifest->namespace_name = manifest->kind->role == ROLE_ROUTING || manifest->kind == &OTHER_KIND
                                       ? value_string(namespace_name.value)
                                       : manifest_read_name(&namespace_name, false);
    }
}

static void convert(Manifest *manifest, GError **error)
{
    const Field object = manifest_field(manifest, error);
    const char *written = value_string(value_get(manifest->object, "apiVersion"));
    const Value *converted = manifest->kind->convert(&object);
    if (!converted) {
        return;
    }
    if (!g_str_equal(written, manifest->kind->api_version) &&
        (strstr(written, "alpha") || strstr(written, "beta") || manifest->kind->former_version)) {
        manifest->converted_from = g_strdup(written);
    }
    value_unref(manifest->object);
    manifest->object = converted;
    read_identity(manifest, error);
}

Manifest *manifest_new(const Value *object, GError **error)
{
    const Field root = field_root(object, NULL, error);
    const ManifestKind *kind = find_kind(&root);
    if (!kind) {
        return NULL;
    }
    g_autoptr(Manifest) manifest = g_new0(Manifest, 1);
    manifest->kind = kind;
    manifest->object = value_ref(object);
    manifest->written = value_ref(object);
    read_identity(manifest, error);
    manifest->label = g_strconcat(manifest_kind_name(manifest), "/", manifest->name, NULL);
    if (kind->convert && field_ok(&root)) {
        convert(manifest, error);
    }
    return field_ok(&root) ? g_steal_pointer(&manifest) : NULL;
}

/* One that no table has is counted by reference (other_workloads.h). */
static bool is_own_kind(const ManifestKind *kind)
{
    const ManifestKind *row = &OTHER_KIND;
    for (size_t i = 0; row && row != kind; i++) {
        row = manifest_kind_at(i);
    }
    return !row;
}

Manifest *manifest_copy(const Manifest *manifest)
{
    Manifest *copy = g_memdup2(manifest, sizeof *manifest);
    if (is_own_kind(copy->kind)) {
        copy->kind = g_atomic_rc_box_acquire((ManifestKind *)copy->kind);
    }
    value_ref(copy->object);
    value_ref(copy->written);
    copy->label = g_strdup(manifest->label);
    copy->converted_from = g_strdup(manifest->converted_from);
    copy->template_owner = NULL;
    return copy;
}

void manifest_free(Manifest *manifest)
{
    if (is_own_kind(manifest->kind)) {
        g_atomic_rc_box_release((ManifestKind *)manifest->kind);
    }
    value_unref(manifest->object);
    value_unref(manifest->written);
    g_free(manifest->label);
    g_free(manifest->converted_from);
    g_free(manifest);
}

const char *manifest_kind_name(const Manifest *manifest)
{
    return manifest->kind == &OTHER_KIND ? value_string(value_get(manifest->object, "kind"))
                                         : manifest->kind->name;
}

Field manifest_field(const Manifest *manifest, GError **error)
{
    return field_root(manifest->object, manifest->label, error);
}

void manifest_set(Manifest *manifest, const char *path, const Field *setting)
{
    g_autofree char *whole_path = g_strconcat(*path == '[' ? "spec" : "spec.", path, NULL);
    const Value *changed = value_path_set(manifest->object, whole_path, setting);
    value_unref(manifest->object);
    manifest->object = changed;
}

Manifest *manifest_with_setting(const GPtrArray *manifests, const char *prefix)
{
    for (guint i = 0; i < manifests->len; i++) {
        Manifest *manifest = manifests->pdata[i];
        if (g_strcmp0(manifest->kind->setting, prefix) == 0) {
            return manifest;
        }
    }
    return NULL;
}

const Value *manifest_controller(const Manifest *manifest)
{
    const Value *owners = value_get(value_get(manifest->object, "metadata"), "ownerReferences");
    for (size_t i = 0; i < value_count(owners); i++) {
        if (value_bool(value_get(value_at(owners, i), "controller"))) {
            return value_at(owners, i);
        }
    }
    return NULL;
}

void reading_leave_out(Reading *reading, const Field *field)
{
    const Value *value = field->value;
    const bool says_something = value_count(value) > 0 || value_bool(value) || value_number(value) != 0 ||
                                (value_string(value) && *value_string(value));
    if (says_something &&
        !g_ptr_array_find_with_equal_func(reading->unmodelled, field->key, g_str_equal, NULL)) {
        g_ptr_array_add(reading->unmodelled, (char *)field->key);
    }
}

const char *manifest_annotation(const Value *object, const char *key)
{
    return value_string(value_get(value_get(value_get(object, "metadata"), "annotations"), key));
}
