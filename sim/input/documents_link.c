#include "sim/input/documents.h"

#include <stdlib.h>
#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/manifest_files.h"
#include "sim/input/manifests/object_shape.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

typedef struct {
    ManifestRole role;
    const char *name, *kind, *namespace_name;
} Identity;

static Identity identity_of(const Manifest *manifest)
{
    return (Identity){manifest->kind->role, manifest->name, manifest_kind_name(manifest),
                      manifest->namespace_name};
}

static int compare_labels(Identity a, Identity b)
{
    if (a.role != b.role) {
        return a.role < b.role ? -1 : 1;
    }
    const int by_name = strcmp(a.name, b.name);
    return by_name ? by_name : strcmp(a.kind, b.kind);
}

static int compare_identities(Identity a, Identity b)
{
    const int by_label = compare_labels(a, b);
    return by_label ? by_label : g_strcmp0(a.namespace_name, b.namespace_name);
}

static int compare_manifests(const void *a, const void *b)
{
    return compare_identities(identity_of(*(const Manifest *const *)a),
                              identity_of(*(const Manifest *const *)b));
}

/* An object without a namespace matches any, on either side. */
static int compare_loosely(const void *key, const void *element)
{
    const Identity *wanted = key;
    const Identity found = identity_of(*(const Manifest *const *)element);
    return wanted->namespace_name && found.namespace_name ? compare_identities(*wanted, found)
                                                          : compare_labels(*wanted, found);
}

static void **find_workload(const GPtrArray *manifests, const char *kind, const char *name,
                            const char *namespace_name)
{
    const Identity wanted = {ROLE_WORKLOAD, name, kind, namespace_name};
    return bsearch(&wanted, manifests->pdata, manifests->len, sizeof(void *), compare_loosely);
}

static const char *advice_on_repeat(const Documents *documents)
{
    if (manifest_files_kustomize_note(documents->notes)) {
        return "";
    }
    return value_get(documents->scenario, "manifests")
               ? "; drop one, for instance `manifests` from the scenario if the command line gives them"
               : "; drop one, or to compare the two, give one with --policy NAME=FILE";
}

/* A file may be named twice, but two different objects of one name would make the order of files matter. */
static void drop_repeats(Documents *documents, GError **error)
{
    GPtrArray *manifests = documents->manifests;
    guint kept = 0;
    for (guint i = 0; i < manifests->len; i++) {
        Manifest *manifest = manifests->pdata[i];
        const Identity identity = identity_of(manifest);
        if (kept > 0 && identity.role != ROLE_ROUTING &&
            compare_loosely(&identity, &manifests->pdata[kept - 1]) == 0) {
            const Manifest *first = manifests->pdata[kept - 1];
            if (identity.role != ROLE_UNMODELLED && !value_equal(first->object, manifest->object)) {
                const Field object = manifest_field(manifest, error);
                g_autofree char *place = origin_text(value_origin(first->object));
                field_fail(&object, "differs from the one at %s, expected one of them%s", place,
                           advice_on_repeat(documents));
            }
            continue;
        }
        manifests->pdata[i] = manifests->pdata[kept];
        manifests->pdata[kept++] = manifest;
    }
    g_ptr_array_set_size(manifests, (gint)kept);
}

static void fail_missing(const GPtrArray *manifests, const Manifest *from, const Field *reference,
                         const char *kind, const char *name)
{
    for (guint i = 0; i < manifests->len; i++) {
        const Identity given = identity_of(manifests->pdata[i]);
        if (given.role == ROLE_UNMODELLED && g_str_equal(given.kind, kind) && g_str_equal(given.name, name)) {
            field_fail(reference,
                       "%s/%s is of a kind that is not modelled, expected a workload such as a Deployment",
                       kind, name);
            return;
        }
    }
    void **elsewhere = find_workload(manifests, kind, name, NULL);
    if (elsewhere) {
        field_fail(reference, "%s/%s is in the namespace %s, expected it in %s", kind, name,
                   ((const Manifest *)*elsewhere)->namespace_name, from->namespace_name);
        return;
    }
    g_autofree const char **labels = g_new0(const char *, manifests->len + 1);
    for (guint i = 0; i < manifests->len && identity_of(manifests->pdata[i]).role == ROLE_WORKLOAD; i++) {
        labels[i] = ((const Manifest *)manifests->pdata[i])->label;
    }
    g_autofree char *label = g_strconcat(kind, "/", name, NULL);
    g_autofree char *hint =
        labels[0] ? suggest_text(label, labels) : g_strdup("expected its manifest as well");
    field_fail(reference, "%s is not among the workloads given, %s", label, hint);
}

static bool has_namesake(const GPtrArray *manifests, void **found)
{
    const Identity identity = identity_of(*found);
    return (found > manifests->pdata && compare_labels(identity, identity_of(found[-1])) == 0) ||
           (found + 1 < manifests->pdata + manifests->len &&
            compare_labels(identity, identity_of(found[1])) == 0);
}

/* The workload that `spec.KEY` of an object refers to; NULL after a mistake. */
static Manifest *follow(const GPtrArray *manifests, const Manifest *from, const char *key, GError **error)
{
    const Field object = manifest_field(from, error);
    const Field spec = field_require(&object, "spec");
    const Field reference = field_require(&spec, key);
    const Field name_field = field_require(&reference, "name");
    const Field kind_field = field_get(&reference, "kind");
    const char *name = field_string(&name_field, "");
    const char *kind = field_string(&kind_field, "Deployment");
    void **found = find_workload(manifests, kind, name, from->namespace_name);
    if (!found) {
        fail_missing(manifests, from, &reference, kind, name);
    } else if (!from->namespace_name && has_namesake(manifests, found)) {
        field_fail(&reference, "%s/%s is in several namespaces, expected metadata.namespace to say which",
                   kind, name);
    }
    return found && field_ok(&object) ? *found : NULL;
}

/* `kubectl get all` also prints the ReplicaSets that a Deployment has made. */
static bool made_by_a_workload(const GPtrArray *manifests, const Manifest *manifest)
{
    const Value *controller = manifest_controller(manifest);
    const char *kind = value_string(value_get(controller, "kind"));
    const char *name = value_string(value_get(controller, "name"));
    return kind && name && find_workload(manifests, kind, name, manifest->namespace_name);
}

static void workload_free(void *data)
{
    LinkedWorkload *workload = data;
    g_ptr_array_unref(workload->autoscalers);
    g_free(workload->name);
    g_free(workload);
}

static void find_workloads(Documents *documents, GError **error)
{
    const GPtrArray *manifests = documents->manifests;
    g_autoptr(GHashTable) lenders = g_hash_table_new(NULL, NULL);
    guint count = 0;
    for (; count < manifests->len && identity_of(manifests->pdata[count]).role == ROLE_WORKLOAD; count++) {
        Manifest *manifest = manifests->pdata[count];
        const bool borrows =
            value_kind(value_get(value_get(manifest->object, "spec"), "workloadRef")) != VALUE_NULL;
        manifest->template_owner = borrows ? follow(manifests, manifest, "workloadRef", error) : manifest;
        if (borrows && manifest->template_owner) {
            g_hash_table_add(lenders, manifest->template_owner);
            sentences_add(documents->notes, "%s only lends its pod template to %s, and runs no pods itself.",
                          manifest->template_owner->label, manifest->label);
        }
    }
    for (guint i = 0; i < count; i++) {
        Manifest *manifest = manifests->pdata[i];
        if (!g_hash_table_contains(lenders, manifest) && !made_by_a_workload(manifests, manifest)) {
            LinkedWorkload *workload = g_new(LinkedWorkload, 1);
            *workload = (LinkedWorkload){g_strdup(manifest->name), manifest, g_ptr_array_new()};
            g_ptr_array_add(documents->workloads, workload);
        }
    }
}

static int compare_workloads(const void *a, const void *b)
{
    return strcmp((*(const LinkedWorkload *const *)a)->name, (*(const LinkedWorkload *const *)b)->name);
}

/* Puts the namespace, or else the kind, in front of the names that clash. Leaves the workloads sorted. */
static void tell_apart(GPtrArray *workloads, bool by_namespace)
{
    LinkedWorkload **all = (LinkedWorkload **)workloads->pdata;
    for (guint first = 0, end = 0; first < workloads->len; first = end) {
        bool differ = !by_namespace;
        for (; end < workloads->len && g_str_equal(all[end]->name, all[first]->name); end++) {
            differ = differ ||
                     g_strcmp0(all[end]->manifest->namespace_name, all[first]->manifest->namespace_name) != 0;
        }
        for (guint i = first; i < end && end - first > 1 && differ; i++) {
            const char *front =
                by_namespace ? all[i]->manifest->namespace_name : all[i]->manifest->kind->name;
            g_autofree char *plain = all[i]->name;
            all[i]->name = front ? g_strconcat(front, "/", plain, NULL) : g_strdup(plain);
        }
    }
    g_ptr_array_sort(workloads, compare_workloads);
}

static bool is_unmodelled_workload(const Manifest *manifest)
{
    return manifest->kind->role == ROLE_UNMODELLED && object_is_workload(manifest->object);
}

const Value *documents_unmodelled_target(const Documents *documents, const Manifest *autoscaler)
{
    const GPtrArray *manifests = documents->manifests;
    const char *key = autoscaler->kind->target_key;
    const Value *reference = key ? value_get(value_get(autoscaler->object, "spec"), key) : NULL;
    const char *kind = value_string(value_get(reference, "kind"));
    const char *name = value_string(value_get(reference, "name"));
    if (!kind || !*kind || !name || find_workload(manifests, kind, name, autoscaler->namespace_name)) {
        return NULL;
    }
    const Identity wanted = {ROLE_UNMODELLED, name, kind, autoscaler->namespace_name};
    void **given = bsearch(&wanted, manifests->pdata, manifests->len, sizeof(void *), compare_loosely);
    if (given && is_unmodelled_workload(*given)) {
        return reference;
    }
    /* A slip in a known kind is a mistake, and so is a kind without replicas, except for a VPA. */
    const ManifestKind *known;
    for (size_t i = 0; (known = manifest_kind_at(i)); i++) {
        if (known->role == ROLE_WORKLOAD
                ? g_ascii_strcasecmp(kind, known->name) == 0 ||
                      suggest_nearest(kind, FIELD_WORDS(known->name))
                : g_str_equal(kind, known->name) && g_str_equal(key, "scaleTargetRef")) {
            return NULL;
        }
    }
    return reference;
}

static void attach_autoscalers(Documents *documents, GError **error)
{
    g_autoptr(GHashTable) workload_of = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < documents->workloads->len; i++) {
        LinkedWorkload *workload = documents->workloads->pdata[i];
        g_hash_table_insert(workload_of, workload->manifest, workload);
    }
    for (guint i = 0; i < documents->manifests->len && !*error; i++) {
        Manifest *manifest = documents->manifests->pdata[i];
        if (manifest->kind->role != ROLE_AUTOSCALER ||
            (documents->workloads->len > 0 && documents_unmodelled_target(documents, manifest))) {
            continue;
        }
        const Manifest *target = follow(documents->manifests, manifest, manifest->kind->target_key, error);
        const LinkedWorkload *workload = g_hash_table_lookup(workload_of, target);
        if (workload) {
            g_ptr_array_add(workload->autoscalers, manifest);
        } else if (target) {
            const Field object = manifest_field(manifest, error);
            field_fail(&object, "its target %s is run by another workload, expected that one as the target",
                       target->label);
        }
    }
}

static char *workload_kinds(void)
{
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    const ManifestKind *kind;
    for (size_t i = 0; (kind = manifest_kind_at(i)); i++) {
        if (kind->role == ROLE_WORKLOAD) {
            g_ptr_array_add(titles, (char *)(kind->title ? kind->title : kind->name));
        }
    }
    const char *last = g_steal_pointer(&titles->pdata[titles->len - 1]);
    g_autofree char *others = g_strjoinv(", ", (char **)titles->pdata);
    return g_strconcat(others, " or ", last, NULL);
}

static void check_workload_count(const Documents *documents, GError **error)
{
    const GPtrArray *manifests = documents->manifests;
    if (documents->workloads->len > LIMIT_WORKLOADS) {
        const LinkedWorkload *one_too_many = documents->workloads->pdata[LIMIT_WORKLOADS];
        origin_fail(error, value_origin(one_too_many->manifest->object),
                    "there are %u workloads, over the limit of %s", documents->workloads->len,
                    format_number(LIMIT_WORKLOADS).text);
    } else if (documents->workloads->len == 0) {
        const Manifest *other = manifests->len > 0 ? manifests->pdata[0] : NULL;
        g_autofree char *kinds = workload_kinds();
        origin_fail(error, value_origin(other ? other->object : documents->scenario),
                    "%s%sthere is no workload to simulate, expected a %s", other ? other->label : "",
                    other ? " is given, but " : "", kinds);
    }
}

bool documents_link(Documents *documents, GError **error)
{
    g_assert(!documents->workloads);
    documents->workloads = g_ptr_array_new_with_free_func(workload_free);
    g_ptr_array_sort(documents->manifests, compare_manifests);
    drop_repeats(documents, error);
    if (!*error && documents->manifests->len > 0) {
        find_workloads(documents, error);
        tell_apart(documents->workloads, true);
        tell_apart(documents->workloads, false);
        attach_autoscalers(documents, error);
        autoscaler_inputs_link(documents, error);
    }
    if (!*error) {
        check_workload_count(documents, error);
    }
    const char *note = *error ? manifest_files_kustomize_note(documents->notes) : NULL;
    if (note) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        g_set_error(error, cause->domain, cause->code, "%s; %s", cause->message, note);
    }
    return !*error;
}
