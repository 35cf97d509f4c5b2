#include "sim/study/scan/scan_proposal.h"

#include <math.h>
#include <string.h>

#include "sim/study/scan/scan_floors.h"
#include "sim/study/tune/tune.h"

#define MIB (1024.0 * 1024)
#define LEAST_SAVING 0.03 /* of the cost: less is not worth a rollout */
#define NOISE 0.1         /* by which one seed's latency and failures may exceed today's */
#define FAILED_NOISE 1e-5 /* of the requests */

/* A run of the whole period. */
typedef struct {
    Spec *spec;
    Result *result;
} Replayed;

static void replayed_clear(Replayed *run)
{
    g_clear_pointer(&run->result, result_free);
    g_clear_pointer(&run->spec, spec_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replayed, replayed_clear)

typedef struct {
    ScanWorkload *workload;
    const Inputs *inputs;
    const ScanPlan *plan;
    const Result *today;
    ScanFloors floors;
} Proposing;

static bool replay(Replayed *run, const Inputs *inputs, const Value *settings, uint64_t seed, GError **error)
{
    const RecordOptions options = {.engine = ENGINE_FLOW, .seed = seed, .findings = !settings};
    run->spec = inputs_resolve(inputs, &(Policy){.settings = settings}, error);
    run->result = run->spec ? result_of_run(run->spec, &options, error) : NULL;
    return run->result != NULL;
}

static double hourly_cost(const Result *result)
{
    return result->cost * 3600 / result->duration_s;
}

/* Under a load that stands for CPU, what a run says of requests is made up. */
static void keep_findings_without_requests(GPtrArray *findings, const WorkloadSpec *spec)
{
    for (guint i = findings->len; i-- > 0;) {
        Finding *finding = findings->pdata[i];
        finding->caused_by = NULL;
        if (finding->id == CODE_AT_MAX_REPLICAS) {
            g_free(finding->message);
            finding->message =
                g_strdup_printf("Its CPU called for more pods than its maximum of %d.", spec->range.max);
        } else if (finding->kind.harms & HARMS_SERVICE && finding->level != LEVEL_ERROR &&
                   !isnan(finding->start_s)) {
            g_ptr_array_remove_index(findings, i);
        }
    }
}

static void take_today(ScanWorkload *workload, Result *today)
{
    workload->hourly_cost_today = workload->hourly_cost_proposed = hourly_cost(today);
    workload->p95_today_s = workload->p95_proposed_s =
        workload->fit->latency_calibrated ? today->latency.p95_s : NAN;
    g_ptr_array_unref(workload->findings);
    workload->findings = g_steal_pointer(&today->findings);
    if (workload->observed->load_from_cpu) {
        keep_findings_without_requests(workload->findings, today->spec->workloads);
    }
}

/* Up, by at most a sixteenth. */
static Value *memory_quantity(double bytes)
{
    const double step_mib = fmax(exp2(floor(log2(bytes / MIB)) - 4), 1);
    g_autofree char *text = g_strdup_printf("%.0fMi", ceil(bytes / MIB / step_mib) * step_mib);
    return value_new_string((Origin){g_intern_static_string("scan"), 0}, text);
}

/* Puts the least request, and a limit that admits it. A limit is never lowered. */
static void put_least_memory(const Proposing *proposing, Value *settings, const Container *main)
{
    value_put(settings, "requests.memory", memory_quantity(proposing->floors.memory_bytes));
    const int64_t limit = main->limits.of[RESOURCE_MEMORY];
    if (proposing->floors.guaranteed) {
        value_put(settings, "limits.memory", memory_quantity(proposing->floors.memory_bytes));
    } else if (limit > 0 && (double)limit < proposing->floors.memory_bytes * 17 / 16) {
        value_put(settings, "limits.memory",
                  memory_quantity(fmax(proposing->floors.memory_bytes, (double)limit)));
    }
}

/* The tuned settings with the rule on memory applied. NULL on failure. */
static Value *with_safe_memory(const Proposing *proposing, const Value *tuned, GError **error)
{
    g_autoptr(Value) settings = value_new_map((Origin){0});
    for (size_t i = 0; i < value_count(tuned); i++) {
        const char *path = value_key_at(tuned, i);
        if (!isnan(proposing->floors.memory_bytes) || !g_str_has_suffix(path, ".memory")) {
            value_put(settings, path, value_ref(value_at(tuned, i)));
        }
    }
    g_autoptr(Spec) spec = inputs_resolve(proposing->inputs, &(Policy){.settings = settings}, error);
    if (!spec) {
        return NULL;
    }
    const Container *main = pod_template_main(&spec->workloads->pod);
    if ((double)main->requests.of[RESOURCE_MEMORY] < proposing->floors.memory_bytes) {
        put_least_memory(proposing, settings, main);
    }
    return g_steal_pointer(&settings);
}

/* Why the run is no answer, as a clause; or NULL. */
static const char *objection(const Proposing *proposing, const Result *after)
{
    const Result *today = proposing->today;
    const bool has_goal = after->expectations->len > 0;
    if (has_goal && today->meets && !after->meets) {
        return "miss an expectation";
    }
    if (!(has_goal && after->meets)) {
        if (after->failed_share > today->failed_share * (1 + NOISE) + FAILED_NOISE) {
            return "fail more requests than today's";
        }
        if (after->latency.p95_s > today->latency.p95_s * (1 + NOISE)) {
            return "leave the pods more strained than today's";
        }
    }
    if (after->workloads->oom_kills > today->workloads->oom_kills) {
        return "run out of memory";
    }
    /* Each further pod may add idle CPU, which such a load holds only for the measured ones. */
    if (proposing->workload->observed->load_from_cpu &&
        after->workloads->pod_hours > today->workloads->pod_hours * (1 + NOISE) &&
        hourly_cost(after) < hourly_cost(today)) {
        return "spread the CPU over more pods, whose idle use is unknown without a request counter";
    }
    return NULL;
}

static bool is_worthwhile(const Proposing *proposing, const Result *after)
{
    const ScanWorkload *workload = proposing->workload;
    const bool mends_memory = !isnan(proposing->floors.memory_bytes) &&
                              !(workload->use.memory_requested_bytes >= proposing->floors.memory_bytes);
    const double least_saving = fmax(LEAST_SAVING, fabs(workload->fit->held_out.pod_hours_error));
    return mends_memory || (after->meets && !proposing->today->meets) ||
           hourly_cost(after) < (1 - least_saving) * hourly_cost(proposing->today);
}

/* Makes the settings the proposal, if they deserve it. `what` names them in a note. */
static bool try_settings(const Proposing *proposing, Value *settings, const char *what)
{
    ScanWorkload *workload = proposing->workload;
    if (value_count(settings) == 0) {
        return false;
    }
    g_auto(Replayed) after = {0};
    g_autoptr(GError) error = NULL;
    const bool ran = replay(&after, proposing->inputs, settings, proposing->plan->seed, &error);
    const char *problem = ran ? objection(proposing, after.result) : NULL;
    if (problem) {
        sentences_add(workload->notes, "%s are not proposed: over the whole period they %s.", what, problem);
        return false;
    }
    if (ran && is_worthwhile(proposing, after.result)) {
        workload->patch = patch_new_with_helm(proposing->inputs, settings, proposing->plan->chart, &error);
    }
    if (error) {
        sentences_add(workload->notes, "%s are not proposed: %s.", what, error->message);
    }
    if (!ran || !workload->patch) {
        return false;
    }
    value_unref(workload->settings);
    workload->settings = value_copy(settings);
    workload->hourly_cost_proposed = hourly_cost(after.result);
    workload->p95_proposed_s = workload->fit->latency_calibrated ? after.result->latency.p95_s : NAN;
    if (!after.result->meets) {
        sentences_add(workload->notes, "Like today's settings, the proposal misses the expectations.");
    }
    return true;
}

static Tuning *search(const Proposing *proposing, GError **error)
{
    const ScanPlan *plan = proposing->plan;
    const double floor_bytes = isnan(proposing->floors.memory_bytes)
                                   ? proposing->workload->use.memory_requested_bytes
                                   : proposing->floors.memory_bytes;
    const TunePlan budget = {.engine = ENGINE_FLOW,
                             .seed = plan->seed,
                             .threads = plan->threads,
                             .progress = plan->progress,
                             .skip_drills = plan->skip_drills,
                             .with_resources = true,
                             .memory_floor_bytes = (int64_t)ceil(fmax(floor_bytes, 0)),
                             .cpu_floor_milli = (int64_t)ceil(1000 * proposing->floors.cpu_cores),
                             .quick = true};
    return tuning_run(proposing->inputs, NULL, 0, &budget, error);
}

static bool try_tuned(const Proposing *proposing, GError **error)
{
    const bool all_is_fixed = proposing->floors.guaranteed && !proposing->today->spec->workloads->range.by;
    if (proposing->floors.uneven || all_is_fixed) {
        return false;
    }
    g_autoptr(Tuning) tuning = search(proposing, error);
    if (!tuning || !tuning->best || value_count(tuning->best->settings) == 0) {
        return false;
    }
    g_autoptr(Value) settings = with_safe_memory(proposing, tuning->best->settings, error);
    if (!settings || !try_settings(proposing, settings, "The settings that the search found")) {
        return false;
    }
    for (guint i = 0; !proposing->workload->observed->load_from_cpu && i < tuning->notes->len; i++) {
        g_ptr_array_add(proposing->workload->notes, g_strdup(tuning->notes->pdata[i]));
    }
    return true;
}

static bool try_memory_alone(const Proposing *proposing)
{
    if (isnan(proposing->floors.memory_bytes)) {
        sentences_add(proposing->workload->notes, "Memory is not measured, so it stays as it is.");
        return false;
    }
    if (proposing->floors.memory_bytes == proposing->workload->use.memory_requested_bytes) {
        return false;
    }
    g_autoptr(Value) settings = value_new_map((Origin){0});
    put_least_memory(proposing, settings, pod_template_main(&proposing->today->spec->workloads->pod));
    return try_settings(proposing, settings, "Requests for the measured memory");
}

void scan_propose(ScanWorkload *workload, const Inputs *inputs, const ScanPlan *plan)
{
    g_auto(Replayed) today = {0};
    g_autoptr(GError) error = NULL;
    if (!replay(&today, inputs, NULL, plan->seed, &error)) {
        scan_withhold(workload, "It cannot be simulated: %s.", error->message);
        return;
    }
    take_today(workload, today.result);
    const Proposing proposing = {workload, inputs, plan, today.result, scan_floors(workload, today.spec)};
    if (try_tuned(&proposing, &error) || try_memory_alone(&proposing)) {
        workload->verdict = SCAN_CHANGE;
        if (error) {
            sentences_add(workload->notes, "Only memory is sized, as the search failed: %s.", error->message);
        }
    } else if (error) {
        scan_withhold(workload, "The search failed: %s.", error->message);
    } else if (proposing.floors.uneven) {
        workload->verdict = SCAN_KEEP;
        workload->why = g_strdup("Its pods are uneven, so only memory is judged, and that can stay.");
    } else if (proposing.floors.guaranteed && !today.spec->workloads->range.by) {
        workload->verdict = SCAN_KEEP;
        workload->why = g_strdup("It has no autoscaler, and the requests of Guaranteed pods are not cut.");
    } else {
        workload->verdict = SCAN_KEEP;
        workload->why =
            g_strdup(today.result->meets
                         ? "The search found nothing that is clearly cheaper and no worse."
                         : "It misses the expectations, and the search found nothing that meets them.");
    }
}
