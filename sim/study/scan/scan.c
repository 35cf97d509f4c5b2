#include "sim/study/scan/scan.h"

#include "sim/study/scan/scan_model.h"
#include "sim/study/scan/scan_proposal.h"
#include "sim/study/scan/scan_split.h"

#define WEEK_S (7 * 86400.0)

Scan *scan_new(void)
{
    Scan *scan = g_new(Scan, 1);
    *scan = (Scan){.workloads = g_ptr_array_new_with_free_func(scan_workload_free),
                   .notes = g_ptr_array_new_with_free_func(g_free)};
    return scan;
}

void scan_free(Scan *scan)
{
    g_ptr_array_unref(scan->workloads);
    g_ptr_array_unref(scan->notes);
    g_free(scan->source);
    g_free(scan);
}

typedef struct {
    Progress inner; /* first: a search sees interruptions through it, and shows nothing */
    Scan *scan;
    const Documents *documents;
    GPtrArray *linked; /* for each of the first workloads of the scan */
    ScanFetch fetch;
    void *source;
    ScanPlan plan; /* of one workload */
    Progress *outer;
} Work;

static void show_nothing(Progress *progress, size_t done, size_t count)
{
    (void)progress;
    (void)done;
    (void)count;
}

static bool interrupted(Progress *progress)
{
    Progress *outer = ((Work *)progress)->outer;
    return outer && outer->interrupted(outer);
}

static Collected *fetch_for(const Work *work, const ScanWorkload *workload, const WorkloadSpec *spec,
                            GError **error)
{
    g_autofree const char **containers = g_new0(const char *, spec->pod.container_count + 1);
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        containers[i] = spec->pod.containers[i].name;
    }
    const CollectTarget target = {.kind = workload->kind,
                                  .name = spec->name,
                                  .namespace_name = workload->namespace_name,
                                  .containers = containers};
    return work->fetch(work->source, &target, error);
}

static bool study(void *context, size_t index, GError **error)
{
    const Work *work = context;
    ScanWorkload *workload = work->scan->workloads->pdata[index];
    g_auto(Slice) slice = {0};
    g_autoptr(GError) problem = NULL;
    if (!slice_cut(&slice, work->documents, work->linked->pdata[index], &work->plan.inputs, &problem)) {
        scan_withhold(workload, "It cannot be simulated: %s.", problem->message);
        return true;
    }
    g_autoptr(Collected) collected = fetch_for(work, workload, slice_workload(&slice), error);
    if (!collected) {
        return false;
    }
    g_autoptr(Inputs) fitted = scan_model(workload, &slice, collected, &work->plan);
    if (fitted) {
        scan_propose(workload, fitted, &work->plan);
    }
    return true;
}

static bool may_be_in(const Manifest *manifest, const char *namespace_name)
{
    return !namespace_name || !manifest->namespace_name ||
           g_str_equal(manifest->namespace_name, namespace_name);
}

static void list_workloads(Work *work, const char *namespace_name, const char *picked)
{
    const GPtrArray *all = work->documents->workloads;
    for (guint i = 0; i < all->len; i++) {
        LinkedWorkload *linked = all->pdata[i];
        const Manifest *manifest = linked->manifest;
        if (may_be_in(manifest, namespace_name) && (!picked || g_str_equal(picked, linked->name))) {
            g_ptr_array_add(work->linked, linked);
            g_ptr_array_add(
                work->scan->workloads,
                scan_workload_new(linked->name, manifest_kind_name(manifest), slice_namespace(linked)));
        }
    }
}

/* Those whose very kind is not modelled show only as gaps of the whole. */
static void list_unmodelled(Scan *scan, const Inputs *inputs)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Spec) spec = inputs_resolve(inputs, NULL, &error);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; spec && i < spec->not_modelled->len; i++) {
        const Unmodelled *gap = &g_array_index(spec->not_modelled, Unmodelled, i);
        if (!spec_workload_named(spec, gap->workload) && g_hash_table_add(seen, (char *)gap->workload)) {
            ScanWorkload *workload = scan_workload_new(gap->workload, gap->what, NULL);
            scan_withhold(workload, "Its kind, %s, is not modelled.", gap->what);
            g_ptr_array_add(scan->workloads, workload);
        }
    }
}

static double saving(const ScanWorkload *workload)
{
    return workload->verdict == SCAN_CHANGE ? workload->hourly_cost_today - workload->hourly_cost_proposed
                                            : 0;
}

static int by_risk_and_saving(const void *first, const void *second)
{
    const ScanWorkload *a = *(ScanWorkload *const *)first, *b = *(ScanWorkload *const *)second;
    if (scan_risk(a) != scan_risk(b)) {
        return scan_risk(a) > scan_risk(b) ? -1 : 1;
    }
    if (saving(a) != saving(b)) {
        return saving(a) > saving(b) ? -1 : 1;
    }
    return g_strcmp0(a->name, b->name);
}

bool scan_run(Scan *scan, const Inputs *inputs, const char *namespace_name, ScanFetch fetch, void *source,
              const ScanPlan *plan, GError **error)
{
    g_autoptr(GPtrArray) linked = g_ptr_array_new();
    Work work = {{show_nothing, interrupted},
                 scan,
                 inputs_documents(inputs),
                 linked,
                 fetch,
                 source,
                 *plan,
                 plan->progress};
    list_workloads(&work, namespace_name, plan->inputs.workload);
    if (linked->len == 0) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "scan: no workload to scan%s%s, expected one such as a Deployment",
                    namespace_name ? " in the namespace " : "", namespace_name ? namespace_name : "");
        return false;
    }
    const int threads = plan->threads > 0 ? plan->threads : (int)g_get_num_processors();
    work.plan.threads = (threads + (int)linked->len - 1) / (int)linked->len;
    work.plan.progress = &work.inner;
    if (!runner_run_watched(linked->len, threads, study, &work, plan->progress, error)) {
        return false;
    }
    if (interrupted(&work.inner)) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "scan: interrupted; no file was changed");
        return false;
    }
    if (!plan->inputs.workload) {
        list_unmodelled(scan, inputs);
    }
    if (scan->since_s < WEEK_S) {
        sentences_add(scan->notes, "The history is shorter than a week, so it may lack the busiest day.");
    }
    sentences_add(scan->notes,
                  "Each workload is simulated alone, on nodes that always have room, and its cost is "
                  "that of its pods. Money is saved only if nodes then go.");
    g_ptr_array_sort(scan->workloads, by_risk_and_saving);
    return true;
}
