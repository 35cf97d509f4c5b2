#include "sim/input/scenario/load_split.h"

#include <math.h>

#include "sim/input/scenario/load.h"
#include "sim/spec/format.h"

enum {
    MOST_NAMED = 10,
    MOST_SAMPLES = 20000, /* of a trace, to weigh its series */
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
static char *name_by(const char *series, const GRegex *label)
{
    g_auto(GStrv) parts = g_regex_split(label, series, 0);
    return g_ascii_strdown(parts[0] && parts[1] ? parts[1] : series, -1);
}

/* For each workload that is named, an array of its series. */
static GHashTable *group_by(const GPtrArray *series, const char *label, GHashTable *workloads)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autofree char *pattern = g_strdup_printf("[{, ]%s=\"([^\"]*)\"", label);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    for (guint i = 0; i < series->len; i++) {
        g_autofree char *name = name_by(series->pdata[i], regex);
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

/* In proportion to the requests that these series bring; NAN if a function in the load fails. */
static double traffic_of(const Value *value, GPtrArray *series)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) part = load_of_series(value, series);
    const Field field = field_root(part, NULL, &error);
    const Load *load = load_read(&field);
    const int64_t length_s = (int64_t)ceil(load_facts(load)->trace_s);
    g_autoptr(Curve) curve = (Curve *)load_curve(load, length_s * SECOND_MS, &error);
    load_unref(load);
    double sum = curve ? 0 : NAN;
    for (int64_t at_s = 0; curve && at_s < length_s; at_s += length_s / MOST_SAMPLES + 1) {
        double rps;
        curve_rates(curve, &(CurveContext){0}, at_s, 1, &rps);
        sum += rps;
    }
    return sum;
}

/* What an expression adds to the trace is in neither part. */
static double fraction_of(const Value *value, GPtrArray *some, GPtrArray *all)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const double added = traffic_of(value, none), whole = traffic_of(value, all) - added;
    return whole == 0 ? 0 : (traffic_of(value, some) - added) / whole;
}

static LeftOut note_left_out(const Value *value, Documents *documents, GPtrArray *series, GHashTable *taken)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; i < series->len; i++) {
        if (!g_hash_table_contains(taken, series->pdata[i])) {
            g_ptr_array_add(left, series->pdata[i]);
        }
    }
    if (left->len == 0) {
        return (LeftOut){0};
    }
    g_autofree char *names = format_list(left, MOST_NAMED, "\"");
    const double fraction = fraction_of(value, left, series);
    if (fraction == 0) {
        sentences_add(documents->notes, "Series without traffic that name no workload are left out: %s.",
                      names);
        return (LeftOut){0};
    }
    return (LeftOut){g_steal_pointer(&names), fraction};
}

Value *load_split(const Value *value, Documents *documents, LeftOut *left_out)
{
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    load_list_series(value, series);
    g_autoptr(GHashTable) groups = best_groups(series, documents);
    if (g_hash_table_size(groups) == 0) {
        if (series->len > 1 && documents->workloads->len > 1) {
            sentences_add(documents->notes,
                          "No series of the trace names a workload, so each that gets --load gets "
                          "their sum. To give each its own, name the series exactly as the workloads are "
                          "named; or pick one series with --load-column.");
        }
        return NULL;
    }
    Value *loads = value_new_map(value_origin(value));
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < documents->workloads->len; i++) {
        const char *name = ((const LinkedWorkload *)documents->workloads->pdata[i])->name;
        GPtrArray *own = g_hash_table_lookup(groups, name);
        if (!own) {
            continue;
        }
        value_put(loads, name, load_of_series(value, own));
        g_autofree char *names = format_list(own, 1, "\"");
        g_string_append_printf(text, "%s%s gets %s", text->len ? "; " : "", name, names);
        for (guint s = 0; s < own->len; s++) {
            g_hash_table_add(taken, own->pdata[s]);
        }
    }
    sentences_add(documents->notes, "The trace's series go by name: %s.", text->str);
    *left_out = note_left_out(value, documents, series, taken);
    return loads;
}
