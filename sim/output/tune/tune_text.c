#include "sim/output/tune/tune_text.h"

#include <string.h>

#include "sim/input/scenario/surge.h"
#include "sim/output/common/stat_text.h"
#include "sim/output/common/verdict.h"
#include "sim/spec/shell.h"
#include "sim/study/tune/tune_goal.h"

#define MUCH_WORSE 1.5 /* times today's */
#define THIN_HEADROOM 1.1
#define HEADROOM_LOST 0.2 /* a smaller loss is not worth a warning */

typedef struct {
    StatKind stat;
    const char *name;
    double least; /* rise that matters */
} Watched;

static const Watched WATCHED[] = {
    {STAT_P50, "p50", 0.01},
    {STAT_P95, "p95", 0.01},
    {STAT_P99, "p99", 0.01},
    {STAT_FAILED, "the failed share", 0.001},
    {STAT_SCALE_EVENTS, "the count of scale events", 10},
};

static bool is_bounded(const Spec *spec, StatKind kind)
{
    const WorkloadSpec *shown =
        expect_is_about_requests(kind) ? goal_shown_workload(spec) : spec_picked_among_several(spec);
    if (shown) {
        return shown->expect.has[kind] || spec->expect.has[kind];
    }
    bool each = true;
    for (size_t i = 0; i < spec->workload_count; i++) {
        each = each && (spec->workloads[i].expect.has[kind] ||
                        (expect_is_about_requests(kind) && workload_is_internal(&spec->workloads[i])));
    }
    return each || spec->expect.has[kind];
}

/* What the saving is paid with, where the goal does not look. */
static void append_price(GString *text, const Tuning *tuning)
{
    const Candidate *today = tuning->baseline, *best = tuning->best;
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(WATCHED); i++) {
        const Watched *one = &WATCHED[i];
        const double before = candidate_spread(today, one->stat).mean;
        const double after = candidate_spread(best, one->stat).mean;
        const Difference rise = stats_difference(today->by_seed, best->by_seed, best->seeds, one->stat);
        if (!is_bounded(today->spec, one->stat) && rise.change == CHANGE_HIGHER &&
            after >= before * MUCH_WORSE && rise.mean >= one->least) {
            g_string_append_printf(text, "%s %s rises from %s to %s", count++ ? "," : " Warning:", one->name,
                                   format_stat(one->stat, before).text, format_stat(one->stat, after).text);
        }
    }
    if (count > 0) {
        g_string_append_printf(text, "; the goal does not bound %s (--expect does).",
                               count > 1 ? "these" : "it");
    }
    const double had = tuning->baseline_headroom.scale, left = tuning->best_headroom.scale;
    if (left < THIN_HEADROOM + 1e-6 && had - left > HEADROOM_LOST - 1e-6) {
        g_string_append_printf(
            text,
            " Warning: little headroom is left. They hold up to %s times the load, today's up to %s%s times.",
            format_number(left).text, tuning->baseline_headroom.at_least ? "at least " : "",
            format_number(had).text);
    }
}

static void append_cost(GString *text, const Tuning *tuning)
{
    const Candidate *baseline = tuning->baseline;
    const Difference cost =
        stats_difference(baseline->by_seed, tuning->best->by_seed, baseline->seeds, STAT_COST);
    const double before = candidate_spread(baseline, STAT_COST).mean;
    if (cost.change == CHANGE_NONE || cost.change == CHANGE_NOISE) {
        g_string_append(text, "at a cost that cannot be told from today's");
    } else if (before > 0) {
        g_string_append_printf(text, "and cost %s %s", format_percent(fabs(cost.mean) / before).text,
                               cost.mean < 0 ? "less" : "more");
    } else {
        g_string_append_printf(text, "and cost %s more", format_money(cost.mean).text);
    }
}

static bool rejects_any(const Tuning *tuning)
{
    size_t count = 0;
    for (FlawKind kind = 0; kind < FLAW_KINDS; kind++) {
        count += tuning->rejected[kind];
    }
    return count > 0;
}

const char *tune_flaw_phrase(FlawKind kind)
{
    static const char *const PHRASES[FLAW_KINDS] = {
        [FLAW_MEMORY] = "request less memory than a pod uses",
        [FLAW_CPU] = "request less CPU than the pods use",
        [FLAW_MEMORY_HOLDS] = "let memory keep an HPA from scaling down",
        [FLAW_AT_MAXIMUM] = "keep an autoscaler at its maximum",
        [FLAW_SCALE_EVENTS] = "scale more often than today's",
        [FLAW_DRILL] = "fail a drill",
    };
    g_assert(kind != FLAW_NONE);
    return PHRASES[kind];
}

char *tune_headline(const Tuning *tuning)
{
    if (tuning->partial) {
        return g_strdup(
            "PARTIAL: the search was interrupted, so there is no answer and no patch. What it tried "
            "has not been confirmed on fresh seeds.");
    }
    GString *text = g_string_new(NULL);
    const char *goal =
        tuning->goal_is_baseline ? "keep today's latency and failures" : "meet the expectations";
    if (tuning->out_of_reach) {
        g_string_printf(text,
                        "Nothing was searched: the only misses are in %s, which no varied setting reaches.",
                        tuning->out_of_reach);
    } else if (tuning->flaw != FLAW_NONE) {
        g_string_printf(text, "No safe settings were found: the nearest %s, but %s.", goal,
                        tune_flaw_phrase(tuning->flaw));
    } else if (!tuning->best) {
        g_string_printf(text, "None of the settings that were tried %s on every seed.", goal);
    } else if (!tune_changes_something(tuning)) {
        g_string_printf(text, "Keep today's settings: no clearly cheaper ones were found that %s%s.", goal,
                        rejects_any(tuning) ? " and are safe" : "");
    } else {
        g_string_printf(text, "The tuned settings %s ", goal);
        append_cost(text, tuning);
        const bool missed_before = !candidate_meets(tuning->baseline);
        g_string_append(text, missed_before && !tuning->goal_is_baseline ? "; today's miss them." : ".");
        append_price(text, tuning);
    }
    if (tuning->goal_is_baseline) {
        g_string_append(text, " There is no `expect`, so the goal was a lower cost at no worse than today.");
    }
    verdict_append_caveats(text, tuning_chosen(tuning)->example);
    g_autofree char *flags = tune_made_up_flags(tuning);
    if (flags) {
        g_string_append(text, " Do not ship settings that were tuned on a made-up load: tune again with the "
                              "real one (--load).");
    }
    return g_string_free(text, FALSE);
}

static void warn_of_gate(GPtrArray *warnings, const char *feature, const char *name, int minor)
{
    const KubernetesGate *gate = kubernetes_gate_find(name);
    g_ptr_array_add(
        warnings,
        minor < gate->on_minor
            ? g_strdup_printf("On Kubernetes 1.%d, %s needs the feature gate %s in the API server and "
                              "the controller manager. It is on by default from 1.%d.",
                              minor, feature, name, gate->on_minor)
            : g_strdup_printf("This answer is for Kubernetes 1.%d. Before 1.%d, %s needs the feature "
                              "gate %s: for an older cluster, tune again with --kubernetes.",
                              minor, gate->on_minor, feature, name));
}

static bool drops_tolerance(const Spec *spec)
{
    for (size_t w = 0; w < spec->workload_count; w++) {
        for (size_t h = 0; h < spec->workloads[w].hpa_count; h++) {
            if (spec->workloads[w].hpas[h].spec.tolerance_dropped) {
                return true;
            }
        }
    }
    return false;
}

static bool leaves_out_tolerances(const Tuning *tuning)
{
    bool behavior = false;
    for (guint i = 0; i < tuning->paths->len; i++) {
        behavior |= strstr(tuning->paths->pdata[i], "hpa.behavior.") != NULL;
    }
    return tuning->own_ranges && behavior && !tuning->baseline->spec->kubernetes.configurable_tolerance;
}

GPtrArray *tune_gate_warnings(const Tuning *tuning)
{
    const Spec *spec = tuning_chosen(tuning)->spec;
    bool tolerance = false;
    bool dropped = false;
    bool zero = false;
    for (size_t w = 0; w < spec->workload_count; w++) {
        for (size_t h = 0; h < spec->workloads[w].hpa_count; h++) {
            const AttachedHpa *hpa = &spec->workloads[w].hpas[h];
            tolerance |= hpa->spec.up.has_tolerance || hpa->spec.down.has_tolerance;
            zero |= hpa->owner == &HPA_AUTOSCALER && hpa->spec.min_replicas == 0;
        }
    }
    for (guint i = 0; i < tuning->candidates->len; i++) {
        dropped |= drops_tolerance(((const Candidate *)tuning->candidates->pdata[i])->spec);
    }
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    if (leaves_out_tolerances(tuning)) {
        g_ptr_array_add(warnings,
                        g_strdup_printf("Tolerances were left out of the search: this Kubernetes 1.%d runs "
                                        "without the feature gate HPAConfigurableTolerance.",
                                        spec->kubernetes.minor));
    }
    if (dropped) {
        g_ptr_array_add(warnings, g_strdup_printf("A tolerance in the HPA, written or varied, is dropped and "
                                                  "has no effect here or in these results: "
                                                  "this Kubernetes 1.%d runs without the feature gate "
                                                  "HPAConfigurableTolerance.",
                                                  spec->kubernetes.minor));
    } else if (tolerance) {
        warn_of_gate(warnings, "a tolerance in the HPA", "HPAConfigurableTolerance", spec->kubernetes.minor);
    }
    if (zero) {
        warn_of_gate(warnings, "minReplicas: 0", "HPAScaleToZero", spec->kubernetes.minor);
    }
    return warnings;
}

char *tune_made_up_flags(const Tuning *tuning)
{
    const Spec *spec = tuning->baseline->spec;
    g_autoptr(GString) flags = g_string_new(NULL);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        if (workload->app.load_source != LOAD_MADE_UP) {
            continue;
        }
        const Surge surge = surge_for(spec, workload);
        g_autofree char *curve =
            g_strdup_printf("curve.spike{base=%.15g,peak=%.15g,at=%.15g,rise=%.15g,hold=%.15g,fall=%.15g}",
                            surge.base_rps, surge.peak_rps, time_to_s(surge.at_ms), time_to_s(surge.edge_ms),
                            time_to_s(surge.hold_ms), time_to_s(surge.edge_ms));
        g_autofree char *setting = g_strdup_printf("%s:app.load=%s", workload->name, curve);
        g_string_append(flags, spec->workload_count == 1 ? " --load" : " --set");
        shell_append_word(flags, spec->workload_count == 1 ? curve : setting);
    }
    return flags->len == 0 ? NULL
                           : g_strdup_printf("%s --duration %s", flags->str + 1,
                                             format_time(time_to_s(spec->duration_ms)).text);
}

GPtrArray *tune_service_limits(const Tuning *tuning)
{
    const Spec *spec = tuning_chosen(tuning)->spec;
    GPtrArray *limits = g_ptr_array_new_with_free_func(g_free);
    for (size_t w = 0; w < spec->workload_count; w++) {
        const WorkloadSpec *workload = &spec->workloads[w];
        const TrafficPodState state = workload_pod_state(&workload->app, &workload->pod);
        const double alone_s = capacity_service_s(&workload->app.model, &state);
        for (guint i = 0; workload->app.load_source != LOAD_NONE && i < tuning->missed->len; i++) {
            const Expectation *miss = &g_array_index(tuning->missed, Expectation, i);
            if (miss->kind <= STAT_P99 && miss->limit < alone_s && !miss->idle &&
                (!miss->judged || g_str_equal(miss->judged, workload->name))) {
                g_ptr_array_add(
                    limits,
                    g_strdup_printf(
                        "A request to %s takes %s on average even alone in a pod, with %s of CPU "
                        "(app.cpu_per_request), and the limit on %s is %s. No number of pods shortens that.",
                        workload->name, format_duration(alone_s).text,
                        format_duration(workload->app.model.cpu_per_request.mean_s).text,
                        STATS[miss->kind].key, format_duration(miss->limit).text));
            }
        }
    }
    return limits;
}
