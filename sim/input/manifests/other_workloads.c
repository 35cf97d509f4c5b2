#include "sim/input/manifests/other_workloads.h"

#include "sim/input/document/schema.h"
#include "sim/input/manifests/object_shape.h"
#include "sim/input/manifests/workload_manifest.h"

static bool has_one_valid_template(const Manifest *manifest)
{
    g_autoptr(GError) problem = NULL;
    const Field object = manifest_field(manifest, &problem), spec = field_get(&object, "spec");
    const Field template = field_get(&spec, "template"), metadata = field_get(&object, "metadata");
    const Field name = field_get(&metadata, "name"), home = field_get(&metadata, "namespace");
    const Value *pod = value_get(template.value, "spec");
    if (!pod || pod != object_pod_spec(manifest->object) || value_get(spec.value, "workloadRef")) {
        return false;
    }
    schema_check(&template, SCHEMA_POD_TEMPLATE, INT_MAX);
    manifest_read_name(&name, true);
    if (manifest->namespace_name) {
        manifest_read_name(&home, false);
    }
    return !problem && object_is_workload(manifest->object);
}

static bool refers_to(const Value *reference, const Manifest *from, const Manifest *to)
{
    return g_strcmp0(value_string(value_get(reference, "name")), to->name) == 0 &&
           g_strcmp0(value_string(value_get(reference, "kind")), manifest_kind_name(to)) == 0 &&
           (!from->namespace_name || !to->namespace_name ||
            g_str_equal(from->namespace_name, to->namespace_name));
}

/* A VPA may also aim at what runs a pod on each node, so with only that it takes `replicas`. An operator's
 * object that has made a workload runs through that one, whose template is the true one. */
static bool is_autoscaled_itself(const GPtrArray *manifests, const Manifest *candidate)
{
    const bool has_replicas = value_get(value_get(candidate->object, "spec"), "replicas") != NULL;
    bool autoscaled = false;
    for (guint i = 0; i < manifests->len; i++) {
        const Manifest *other = manifests->pdata[i];
        const char *key = other->kind->target_key;
        if (other->kind->role == ROLE_WORKLOAD && refers_to(manifest_controller(other), other, candidate)) {
            return false;
        }
        autoscaled =
            autoscaled ||
            (other->kind->role == ROLE_AUTOSCALER && (has_replicas || g_str_equal(key, "scaleTargetRef")) &&
             refers_to(value_get(value_get(other->object, "spec"), key), other, candidate));
    }
    return autoscaled;
}

void other_workloads_adopt(const GPtrArray *manifests)
{
    g_autoptr(GPtrArray) adopted = g_ptr_array_new();
    for (guint i = 0; i < manifests->len; i++) {
        Manifest *manifest = manifests->pdata[i];
        if (manifest->kind == &OTHER_KIND && has_one_valid_template(manifest) &&
            is_autoscaled_itself(manifests, manifest)) {
            g_ptr_array_add(adopted, manifest);
        }
    }
    for (guint i = 0; i < adopted->len; i++) {
        Manifest *manifest = adopted->pdata[i];
        const ManifestKind kind = {
            .name = g_intern_string(manifest_kind_name(manifest)),
            .api_version = g_intern_string(value_string(value_get(manifest->object, "apiVersion"))),
            .role = ROLE_WORKLOAD,
            .read = other_workload_manifest_read};
        manifest->kind = g_atomic_rc_box_dup(sizeof kind, &kind);
    }
}
