#include "sim/input/scenario/load_split.h"

#include "sim/input/scenario/load.h"

enum {
    MOST_NAMED = 10
};

/* The labels that can name the workload which served a request. Among equals, the first wins. */
static const char *const LABELS[] = {"deployment",
                                     "workload",
                                     "destination_workload",
                                     "statefulset",
                                     "rollout",
                                     "exported_service",
                                     "destination_service_name",
                                     "service",
                                     "service_name",
                                     "app",
                                     "application",
                                     "app_kubernetes_io_name",
                                     "container",
                                     "job"};

/* The label's value, or the whole name of a series without it. In lower case, as the names of objects are. */
static char *name_by(const char *series, const char *label)
{
    g_autofree char *pattern = g_strdup_printf("[{, ]%s=\"([^\"]*)\"", label);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, series, 0, 0);
    return g_ascii_strdown(parts[0] && parts[1] ? parts[1] : series, -1);
}

/* For each workload that is named, an array of its series. */
static GHashTable *group_by(const GPtrArray *series, const char *label, GHashTable *workloads)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < series->len; i++) {
        g_autofree char *name = name_by(series->pdata[i], label);
        char *workload = g_hash_table_lookup(workloads, name);
        if (!workload) {
            continue;
        }
        if (!g_hash_table_contains(groups, workload)) {
            g_hash_table_insert(groups, workload, g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(groups, workload), series->pdata[i]);
    }
    return groups;
}

static GHashTable *best_groups(const GPtrArray *series, const Documents *documents)
{
    g_autoptr(GHashTable) workloads = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < documents->workloads->len; i++) {
        g_hash_table_add(workloads, ((LinkedWorkload *)documents->workloads->pdata[i])->name);
    }
    GHashTable *best = group_by(series, LABELS[0], workloads);
    for (size_t i = 1; i < G_N_ELEMENTS(LABELS); i++) {
        g_autoptr(GHashTable) groups = group_by(series, LABELS[i], workloads);
        if (g_hash_table_size(groups) > g_hash_table_size(best)) {
            g_hash_table_unref(best);
            best = g_steal_pointer(&groups);
        }
    }
    return best;
}

static void append_series(GString *text, const GPtrArray *series, guint most)
{
    for (guint i = 0; i < MIN(series->len, most); i++) {
        g_string_append_printf(text, "%s\"%s\"", i ? ", " : "", (const char *)series->pdata[i]);
    }
    if (series->len > most) {
        g_string_append_printf(text, " and %u more", series->len - most);
    }
}

Value *load_split(const Value *value, Documents *documents)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    load_list_series(value, left);
    g_autoptr(GHashTable) groups = best_groups(left, documents);
    if (g_hash_table_size(groups) == 0) {
        if (left->len > 1 && documents->workloads->len > 1) {
            documents_note(documents,
                           "No series of the trace names a workload, so each that gets --load gets "
                           "their sum. To give each its own, name the series exactly as the workloads are "
                           "named; or pick one series with --load-column.");
        }
        return NULL;
    }
    Value *loads = value_new_map(value_origin(value));
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < documents->workloads->len; i++) {
        const char *name = ((const LinkedWorkload *)documents->workloads->pdata[i])->name;
        GPtrArray *own = g_hash_table_lookup(groups, name);
        if (own) {
            value_put(loads, name, load_of_series(value, own));
            g_string_append_printf(text, "%s%s gets ", text->len ? "; " : "", name);
            append_series(text, own, 1);
        }
        for (guint s = 0; own && s < own->len; s++) {
            g_ptr_array_remove(left, own->pdata[s]);
        }
    }
    documents_note(documents, "The trace's series go by name: %s.", text->str);
    if (left->len > 0) {
        append_series(g_string_truncate(text, 0), left, MOST_NAMED);
        documents_note(documents, "Series that name no workload are left out: %s.", text->str);
    }
    return loads;
}
