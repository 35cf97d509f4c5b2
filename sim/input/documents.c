#include "sim/input/documents.h"

#include <stdlib.h>
#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/manifests/other_workloads.h"
#include "sim/spec/format.h"

Documents *documents_new(void)
{
    Documents *documents = g_new0(Documents, 1);
    documents->manifests = g_ptr_array_new_with_free_func((GDestroyNotify)manifest_free);
    documents->notes = g_ptr_array_new_with_free_func(g_free);
    return documents;
}

Documents *documents_copy(const Documents *documents)
{
    Documents *copy = documents_new();
    for (guint i = 0; i < documents->manifests->len; i++) {
        g_ptr_array_add(copy->manifests, manifest_copy(documents->manifests->pdata[i]));
    }
    for (guint i = 0; i < documents->notes->len; i++) {
        g_ptr_array_add(copy->notes, g_strdup(documents->notes->pdata[i]));
    }
    copy->scenario = value_ref(documents->scenario);
    return copy;
}

void documents_free(Documents *documents)
{
    g_clear_pointer(&documents->workloads, g_ptr_array_unref);
    g_ptr_array_unref(documents->manifests);
    g_ptr_array_unref(documents->notes);
    value_unref(documents->scenario);
    g_free(documents);
}

void documents_set_scenario(Documents *documents, const Value *scenario)
{
    value_unref(documents->scenario);
    documents->scenario = scenario;
}

void documents_assume_notes(const Documents *documents, Spec *spec)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < documents->notes->len; i++) {
        char *note = documents->notes->pdata[i];
        if (g_hash_table_add(said, note)) {
            spec_assume(spec, "%s", note);
        }
    }
}

/* A replacement that names no namespace goes into that of the object it replaces. */
static Manifest *replacement_for(const Manifest *old, const Manifest *new)
{
    Manifest *copy = manifest_copy(new);
    if (old->namespace_name && !new->namespace_name) {
        const Value *namespace_name = value_get(value_get(old->object, "metadata"), "namespace");
        Value *metadata = value_copy(value_get(new->object, "metadata"));
        Value *object = value_copy(new->object);
        value_put(metadata, "namespace", value_ref(namespace_name));
        value_put(object, "metadata", metadata);
        value_unref(copy->object);
        copy->object = object;
        copy->namespace_name = value_string(namespace_name);
    }
    return copy;
}

/* From each label, in lower case, to the places in the array that have it. */
static GHashTable *places_by_label(const GPtrArray *manifests)
{
    GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_slist_free);
    for (guint i = 0; i < manifests->len; i++) {
        g_autofree char *label = g_ascii_strdown(((const Manifest *)manifests->pdata[i])->label, -1);
        GSList *first = g_hash_table_lookup(places, label);
        if (first) {
            first->next = g_slist_prepend(first->next, GUINT_TO_POINTER(i));
        } else {
            g_hash_table_insert(places, g_steal_pointer(&label), g_slist_prepend(NULL, GUINT_TO_POINTER(i)));
        }
    }
    return places;
}

static const GSList *places_of(GHashTable *places, const char *label)
{
    g_autofree char *lower = g_ascii_strdown(label, -1);
    return g_hash_table_lookup(places, lower);
}

static bool replace_matches(GPtrArray *manifests, const GSList *places, const Manifest *new)
{
    bool replaced = false;
    for (; places; places = places->next) {
        void **slot = &manifests->pdata[GPOINTER_TO_UINT(places->data)];
        Manifest *old = *slot;
        if (!old->namespace_name || !new->namespace_name ||
            g_str_equal(old->namespace_name, new->namespace_name)) {
            *slot = replacement_for(old, new);
            manifest_free(old);
            replaced = true;
        }
    }
    return replaced;
}

bool documents_add(Documents *documents, const Value *objects, bool replace, GError **error)
{
    g_assert(!documents->workloads);
    g_autoptr(GHashTable) places = replace && objects ? places_by_label(documents->manifests) : NULL;
    for (size_t i = 0; i < value_count(objects) && !*error; i++) {
        g_autoptr(Manifest) manifest = manifest_new(value_at(objects, i), error);
        if (!manifest || (manifest->kind->role == ROLE_UNMODELLED && manifest->kind != &OTHER_KIND &&
                          manifest_controller(manifest))) {
            continue;
        }
        if (!places || !replace_matches(documents->manifests, places_of(places, manifest->label), manifest)) {
            g_ptr_array_add(documents->manifests, g_steal_pointer(&manifest));
        }
    }
    other_workloads_adopt(documents->manifests);
    return !*error;
}

/* Marks what "Kind/name" or "namespace/Kind/name" stands for. False if that is nothing new. */
static bool mark_removed(const GPtrArray *manifests, GHashTable *places, const char *text, bool *removed)
{
    const char *slash = strchr(text, '/');
    const bool has_namespace = slash && strchr(slash + 1, '/');
    g_autofree char *namespace_name = has_namespace ? g_strndup(text, (size_t)(slash - text)) : NULL;
    bool any = false;
    for (const GSList *place = places_of(places, has_namespace ? slash + 1 : text); place;
         place = place->next) {
        const guint index = GPOINTER_TO_UINT(place->data);
        const Manifest *manifest = manifests->pdata[index];
        if (!removed[index] && (!has_namespace || g_strcmp0(namespace_name, manifest->namespace_name) == 0)) {
            removed[index] = any = true;
        }
    }
    return any;
}

static void fail_removal(const GPtrArray *manifests, const bool *removed, const Field *item,
                         const char *label)
{
    g_autofree const char **known = g_new0(const char *, manifests->len + 1);
    for (guint i = 0, count = 0; i < manifests->len; i++) {
        if (!removed[i]) {
            known[count++] = ((const Manifest *)manifests->pdata[i])->label;
        }
    }
    g_autofree char *hint = suggest_text(label, known);
    field_fail(item, "there is no %s to remove, %s", label, hint);
}

void documents_remove(Documents *documents, const Field *labels)
{
    g_assert(!documents->workloads);
    if (field_count(labels) == 0) {
        return;
    }
    GPtrArray *manifests = documents->manifests;
    g_autoptr(GHashTable) places = places_by_label(manifests);
    g_autofree bool *removed = g_new0(bool, manifests->len);
    for (size_t i = 0; i < field_count(labels) && field_ok(labels); i++) {
        const Field item = field_at(labels, i);
        const char *label = field_string(&item, "");
        if (!mark_removed(manifests, places, label, removed)) {
            fail_removal(manifests, removed, &item, label);
        }
    }
    for (guint i = manifests->len; i-- > 0;) {
        if (removed[i]) {
            g_ptr_array_remove_index_fast(manifests, i); /* linking sorts them */
        }
    }
}

static int compare_with_workload(const void *name, const void *element)
{
    return strcmp(name, (*(const LinkedWorkload *const *)element)->name);
}

static char *suggest_workload(const GPtrArray *workloads, const char *typed)
{
    g_autofree const char **names = g_new0(const char *, workloads->len + 1);
    for (guint i = 0; i < workloads->len; i++) {
        names[i] = ((const LinkedWorkload *)workloads->pdata[i])->name;
    }
    return suggest_text(typed, names);
}

static WorkloadRange choose_unnamed(Documents *documents, const Field *place, const char *hint)
{
    const GPtrArray *workloads = documents->workloads;
    WorkloadRange autoscaled = {0};
    for (guint i = 0; i < workloads->len; i++) {
        const LinkedWorkload *workload = workloads->pdata[i];
        if (workload->autoscalers->len > 0 || workload->manifest->kind->setting) {
            autoscaled = (WorkloadRange){i, autoscaled.count + 1};
        }
    }
    if (autoscaled.count == 1) {
        sentences_add(documents->notes,
                      "Settings and events that name no workload go to %s, the only autoscaled one.",
                      ((const LinkedWorkload *)workloads->pdata[autoscaled.first])->name);
        return autoscaled;
    }
    g_autofree char *names = suggest_workload(workloads, "");
    field_fail(place, "there are %u workloads, so %s; %s", workloads->len, hint, names);
    return (WorkloadRange){0};
}

WorkloadRange documents_choose(Documents *documents, const char *name, const Field *place, const char *hint)
{
    const GPtrArray *workloads = documents->workloads;
    if (name ? g_str_equal(name, "*") : workloads->len == 1) {
        return (WorkloadRange){0, workloads->len};
    }
    if (!name) {
        return choose_unnamed(documents, place, hint);
    }
    void **found = bsearch(name, workloads->pdata, workloads->len, sizeof(void *), compare_with_workload);
    if (found) {
        return (WorkloadRange){(size_t)(found - workloads->pdata), 1};
    }
    g_autofree char *names = suggest_workload(workloads, name);
    field_fail(place, "there is no workload \"%s\", %s", name, names);
    return (WorkloadRange){0};
}
