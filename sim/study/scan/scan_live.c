#include "sim/study/scan/scan_live.h"

#include "sim/input/document/json.h"
#include "sim/input/documents.h"
#include "sim/spec/format.h"

static bool links(const Value *objects, GError **error)
{
    g_autoptr(Documents) documents = documents_new();
    documents_set_scenario(documents, value_new_map(value_origin(objects)));
    return documents_add(documents, objects, false, error) && documents_link(documents, error);
}

static bool refers_to_workload(const Manifest *manifest)
{
    return manifest->kind->role == ROLE_AUTOSCALER ||
           value_get(value_get(manifest->object, "spec"), "workloadRef");
}

/* Workloads that borrow a template come before the autoscalers, which may name them. */
static int by_role(const void *a, const void *b)
{
    return (int)(*(Manifest *const *)a)->kind->role - (int)(*(Manifest *const *)b)->kind->role;
}

Value *live_objects_read(const char *text, GPtrArray *notes, GError **error)
{
    g_autoptr(Value) documents = json_parse_documents(text, g_intern_static_string("kubectl"), error);
    if (!documents) {
        return NULL;
    }
    const Value *items = value_get(value_at(documents, 0), "items");
    g_autoptr(Value) kept = value_new_list(value_origin(documents));
    g_autoptr(GPtrArray) referring = g_ptr_array_new_with_free_func((GDestroyNotify)manifest_free);
    for (size_t i = 0; i < value_count(items); i++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Manifest) manifest = manifest_new(value_at(items, i), &problem);
        if (problem) {
            sentences_add(notes, "Left out: %s.", problem->message);
        } else if (manifest && refers_to_workload(manifest)) {
            g_ptr_array_add(referring, g_steal_pointer(&manifest));
        } else if (manifest) {
            value_append(kept, value_ref(manifest->written));
        }
    }
    g_ptr_array_sort(referring, by_role);
    for (guint i = 0; i < referring->len; i++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Value) more = value_copy(kept);
        value_append(more, value_ref(((const Manifest *)referring->pdata[i])->written));
        if (links(more, &problem)) {
            value_append(kept, value_ref(((const Manifest *)referring->pdata[i])->written));
        } else {
            sentences_add(notes, "Left out: %s.", problem->message);
        }
    }
    return g_steal_pointer(&kept);
}
