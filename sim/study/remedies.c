#include "sim/study/remedies.h"

#include "sim/record/episode_chain.h"
#include "sim/record/findings/advice.h"
#include "sim/study/fixes.h"
#include "sim/study/runner.h"

#define LEAST_GAIN 0.05  /* a smaller one may be chance, and a stage with less of the lag is not tried */
#define LEAST_KEPT 0.5   /* of an episode's gain, in the whole run */
#define MOVES_MOST_S 300 /* an episode that is further from its old place is another one */

/* Negative if they overlap. */
static double gap_in_time_s(const Episode *one, const Episode *other)
{
    return fmax(one->start_s - other->start_s - other->lag_s, other->start_s - one->start_s - one->lag_s);
}

/* Whole seconds, and no less than `least_s`. */
static double halved_s(TimeMs span_ms, double least_s)
{
    return fmax(floor(time_to_s(span_ms) / 2), least_s);
}

static void suggest_in_hpa(Report *report, const Episode *episode, Stage stage)
{
    const HpaSpec *hpa = &workload_hpa(report->workload)->spec;
    const ControlSpec *control = &report->spec->control;
    const char *rules = episode->surplus ? "scaleDown" : "scaleUp";
    if (stage == STAGE_METRICS) { /* metrics-server refuses less than 10 s */
        report_set(report, "control.scrape_period=%.0fs", halved_s(control->scrape_period_ms, 10));
    } else if (stage == STAGE_SYNC) {
        report_set(report, "control.sync_period=%.0fs", halved_s(control->hpa.sync_period_ms, 1));
    } else if (stage == STAGE_STABILIZATION) {
        report_set_in_hpa(report, "behavior.%s.stabilizationWindowSeconds=%.0f", rules,
                          episode->surplus ? halved_s(hpa_window_down_ms(hpa, &control->hpa), 0) : 0);
    } else if (stage == STAGE_RATE_LIMIT) {
        const bool disabled =
            hpa->has_behavior && (episode->surplus ? hpa->down : hpa->up).select == HPA_SELECT_DISABLED;
        if (disabled) {
            report_set_in_hpa(report, "behavior.%s.selectPolicy=Max", rules);
        } else {
            report_set_in_hpa(report, "behavior.%s.policies=[{type: Pods, value: %d, periodSeconds: 15}]",
                              rules, MAX(episode->needed, episode->ready_before));
        }
    }
}

static void suggest_for_stage(Report *report, const Episode *episode, Stage stage)
{
    const WorkloadSpec *workload = report->workload;
    const bool undecided = stage == STAGE_AUTOSCALER || stage == STAGE_TOLERANCE;
    if (stage == STAGE_MAX_REPLICAS) {
        report_set_autoscaler(report, SETTING_MAX_REPLICAS, episode->needed);
    } else if (stage == STAGE_IMAGE_PULL) {
        report_set(report, "app.image_pull=%.0fs", halved_s(workload->app.image_pull_ms, 0));
    } else if (stage == STAGE_STARTUP && workload->app.startup_ms > 0) {
        report_set(report, "app.startup=%.0fs", halved_s(workload->app.startup_ms, 0));
    } else if (stage == STAGE_PROBE && pod_template_main(&workload->pod)->readiness.present) {
        const Probe *probe = &pod_template_main(&workload->pod)->readiness;
        const bool delayed = probe->initial_delay_ms > workload->app.startup_ms + probe->period_ms;
        report_set_in_container(report, workload->pod.main, "readinessProbe.%s",
                                delayed ? "initialDelaySeconds=0" : "periodSeconds=1");
    } else if (!episode->surplus && (undecided || stage == STAGE_NODE)) {
        const int32_t pods = episode->ready_before == 0 ? 1 : MIN(episode->needed, workload->range.max);
        report_set_autoscaler(report, SETTING_MIN_REPLICAS, pods);
    } else if (stage == STAGE_AUTOSCALER) {
        report_set_autoscaler(report, SETTING_IDLE_TIME,
                              floor(report_setting(report, SETTING_IDLE_TIME).value / 2));
    } else if (workload->hpa_count > 0) {
        suggest_in_hpa(report, episode, stage);
    }
}

static void suggest_for_stages(Report *report, const Episode *episode)
{
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        /* While KEDA cools down, a shorter window of its HPA still lets all pods but one go sooner. */
        const bool cools_down = stage == STAGE_STABILIZATION && episode->surplus && report->workload->keda &&
                                episode->needed == 0 && episode->ready_before > 1;
        if (cools_down || episode->stage_s[stage] >= LEAST_GAIN * episode->lag_s) {
            report_fix(report, "Shorten this stage.");
            suggest_for_stage(report, episode, stage);
        }
    }
}

static void add_fixes(GPtrArray *settings, const Finding *finding, guint most)
{
    for (guint i = 0; i < MIN(finding->fixes->len, most); i++) {
        g_auto(GStrv) own = fix_settings(finding->fixes->pdata[i]);
        for (char **setting = own; *setting; setting++) {
            if (!g_ptr_array_find_with_equal_func(settings, *setting, g_str_equal, NULL)) {
                g_ptr_array_add(settings, g_strdup(*setting));
            }
        }
    }
}

/* A callee that waited for its callers gains from whatever makes those sooner. */
static void suggest_for_callers(Report *report, const Result *result, const Episode *episode)
{
    const WorkloadSpec *own = report->workload;
    for (guint i = 0;
         episode->stage_s[STAGE_UPSTREAM] >= LEAST_GAIN * episode->lag_s && i < result->episodes->len; i++) {
        const Episode *caller = &g_array_index(result->episodes, Episode, i);
        if (gap_in_time_s(caller, episode) < 0 &&
            episode_chain_calls(result->spec, caller->workload, episode->workload)) {
            report->workload = spec_workload_named(result->spec, caller->workload);
            suggest_for_stages(report, caller);
        }
    }
    report->workload = own;
}

static bool bears_on(const Spec *spec, const Finding *finding, const Episode *episode)
{
    return !finding->workload || g_str_equal(finding->workload, episode->workload) ||
           (spec_workload_named(spec, finding->workload) &&
            episode_chain_calls(spec, episode->workload, finding->workload));
}

/* Written as a finding's fix is, which puts them in the terms of the workload's own autoscaler. */
static GStrv suggest(const Result *result, const Episode *episode, bool last_resort)
{
    const Spec *spec = result->spec;
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(finding_free);
    Report report = {
        .spec = spec, .workload = spec_workload_named(spec, episode->workload), .findings = findings};
    report_raise(&report, CODE_OVERLOADED, LEVEL_INFO, "%s", episode->workload);
    suggest_for_stages(&report, episode);
    suggest_for_callers(&report, result, episode);
    GPtrArray *settings = g_ptr_array_new_with_free_func(g_free);
    add_fixes(settings, findings->pdata[0], G_MAXUINT);
    for (guint i = 0; !episode->surplus && result->findings && i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->level != LEVEL_INFO && bears_on(spec, finding, episode)) {
            add_fixes(settings, finding, 1);
        }
    }
    if (last_resort) {
        const guint tried = settings->len;
        report_fix(&report, "Keep the pods ready.");
        report_set_autoscaler(&report, SETTING_MIN_REPLICAS,
                              MIN(episode->needed, report.workload->range.max));
        add_fixes(settings, findings->pdata[0], G_MAXUINT);
        g_ptr_array_remove_range(settings, 0, tried);
    }
    g_ptr_array_add(settings, NULL);
    return (GStrv)g_ptr_array_free(settings, FALSE);
}

typedef struct {
    const Inputs *inputs;
    const Result *result;
    const GPtrArray *episodes;
    const GPtrArray *focus; /* the whole run of their workloads */
    GPtrArray *settings;
    Remedy *trials; /* by setting, then episode; `tried` is 0 where the setting could not be run */
} Study;

static const GArray *of_its_kind(const Episode *episode, const Result *result)
{
    return episode->surplus ? result->scale_downs : result->episodes;
}

static void add_harm(Episode *sum, const Episode *episode)
{
    sum->lag_s += episode->lag_s;
    sum->failed += episode->failed;
    sum->slow += episode->slow;
    sum->spare_pod_s += episode->spare_pod_s;
}

Episode remedies_all_like(const Episode *episode, const Result *result)
{
    const GArray *list = of_its_kind(episode, result);
    Episode sum = {.workload = episode->workload, .surplus = episode->surplus};
    for (guint i = 0; i < list->len; i++) {
        const Episode *other = &g_array_index(list, Episode, i);
        if (g_str_equal(other->workload, episode->workload)) {
            add_harm(&sum, other);
        }
    }
    return sum;
}

/* Infinite between workloads. */
static double gap_s(const Episode *one, const Episode *other)
{
    return g_str_equal(one->workload, other->workload) ? gap_in_time_s(one, other) : HUGE_VAL;
}

/* Whether `later`, of another run, is `episode` again: it overlaps it, or is nearer to it than to any other.
 */
static bool is_its_counterpart(const Episode *later, const Episode *episode, const Result *result)
{
    const double gap = gap_s(later, episode);
    const GArray *list = of_its_kind(episode, result);
    bool nearest = gap <= MOVES_MOST_S;
    for (guint i = 0; nearest && i < list->len; i++) {
        nearest = gap_s(later, &g_array_index(list, Episode, i)) >= gap;
    }
    return gap < 0 || nearest;
}

static Episode what_is_left(const Episode *episode, const Result *result, const Result *rerun)
{
    const GArray *list = of_its_kind(episode, rerun);
    Episode left = {.workload = episode->workload, .surplus = episode->surplus};
    for (guint i = 0; i < list->len; i++) {
        const Episode *later = &g_array_index(list, Episode, i);
        if (is_its_counterpart(later, episode, result)) {
            add_harm(&left, later);
        }
    }
    return left;
}

/* A setting that these inputs refuse is left untried. */
static bool try_setting(void *context, size_t index, GError **error G_GNUC_UNUSED)
{
    const Study *study = context;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Spec) spec = fixes_resolve(&(RunSource){.inputs = study->inputs},
                                         (const char *[]){study->settings->pdata[index], NULL});
    const RecordOptions plan = {.engine =
                                    study->result->engine == TRAFFIC_FLOW ? ENGINE_FLOW : ENGINE_REQUESTS,
                                .seed = study->result->seed,
                                .episodes = true,
                                .focus = study->focus};
    g_autoptr(Result) rerun = spec ? result_of_run(spec, &plan, &refusal) : NULL;
    for (guint i = 0; rerun && i < study->episodes->len; i++) {
        study->trials[index * study->episodes->len + i] =
            (Remedy){.tried = 1,
                     .after = what_is_left(study->episodes->pdata[i], study->result, rerun),
                     .all_after = remedies_all_like(study->episodes->pdata[i], rerun),
                     .cost = rerun->cost,
                     .failed = rerun->failed,
                     .p95_s = rerun->latency.p95_s};
    }
    return true;
}

static bool helps(const Episode *before, const Episode *after)
{
    const double most = 1 - LEAST_GAIN;
    if (after->lag_s > before->lag_s) {
        return false;
    }
    if (before->surplus) {
        return after->spare_pod_s < most * before->spare_pod_s;
    }
    return round(after->failed) <= round(before->failed) &&
           (after->lag_s < most * before->lag_s || round(after->failed) < most * round(before->failed));
}

/* Else the harm has only gone elsewhere. */
static bool helps_the_run(const Remedy *trial, const Episode *episode, const Result *result)
{
    const Episode before = remedies_all_like(episode, result);
    const double more_failed = round(trial->failed) - round(result->failed);
    if (episode->surplus) {
        return more_failed <= 0 && before.spare_pod_s - trial->all_after.spare_pod_s >
                                       LEAST_KEPT * (episode->spare_pod_s - trial->after.spare_pod_s);
    }
    return more_failed < 0 || (more_failed == 0 && before.lag_s - trial->all_after.lag_s >
                                                       LEAST_KEPT * (episode->lag_s - trial->after.lag_s));
}

/* Slow requests are left out: a few more or fewer are chance, and would outweigh any lag. */
static bool is_better(const Episode *after, const Episode *than)
{
    if (after->surplus) {
        return after->spare_pod_s < than->spare_pod_s;
    }
    return round(after->failed) != round(than->failed) ? after->failed < than->failed
                                                       : after->lag_s < than->lag_s;
}

static Remedy choose(const Study *study, guint nth, const char *const *suggested)
{
    const Episode *episode = study->episodes->pdata[nth];
    Remedy best = {0};
    size_t tried = 0;
    for (guint i = 0; i < study->settings->len; i++) {
        const Remedy *trial = &study->trials[(size_t)i * study->episodes->len + nth];
        if (trial->tried == 0 || !g_strv_contains(suggested, study->settings->pdata[i])) {
            continue;
        }
        tried++;
        if (helps_the_run(trial, episode, study->result) && helps(episode, &trial->after) &&
            (!best.setting || is_better(&trial->after, &best.after))) {
            best = *trial;
            best.setting = study->settings->pdata[i];
        }
    }
    best.setting = g_strdup(best.setting);
    best.tried = tried;
    return best;
}

static void remedy_clear(void *remedy)
{
    g_free(((Remedy *)remedy)->setting);
}

static GArray *measure(const Inputs *inputs, const Result *result, const GPtrArray *episodes, int threads,
                       bool last_resort)
{
    g_autoptr(GPtrArray) suggested = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    for (guint i = 0; i < episodes->len; i++) {
        GStrv own = suggest(result, episodes->pdata[i], last_resort);
        g_ptr_array_add(suggested, own);
        for (; *own; own++) {
            if (!g_ptr_array_find_with_equal_func(settings, *own, g_str_equal, NULL)) {
                g_ptr_array_add(settings, *own);
            }
        }
    }
    g_autofree Remedy *trials = g_new0(Remedy, (size_t)settings->len * episodes->len);
    g_autoptr(GPtrArray) focus = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < episodes->len; i++) {
        const Episode whole = {.workload = ((const Episode *)episodes->pdata[i])->workload,
                               .lag_s = time_to_s(result->spec->duration_ms)};
        g_ptr_array_add(focus, g_memdup2(&whole, sizeof whole));
    }
    Study study = {inputs, result, episodes, focus, settings, trials};
    runner_run(settings->len, threads, try_setting, &study, NULL);
    GArray *remedies = g_array_new(FALSE, FALSE, sizeof(Remedy));
    g_array_set_clear_func(remedies, remedy_clear);
    for (guint i = 0; i < episodes->len; i++) {
        const Remedy remedy = choose(&study, i, suggested->pdata[i]);
        g_array_append_val(remedies, remedy);
    }
    return remedies;
}

/* A minimum that covers the peak removes almost any shortage and is paid for all day, so it comes last. */
GArray *remedies_measure(const Inputs *inputs, const Result *result, const GPtrArray *episodes, int threads)
{
    GArray *remedies = measure(inputs, result, episodes, threads, false);
    for (guint i = 0; i < episodes->len; i++) {
        Remedy *remedy = &g_array_index(remedies, Remedy, i);
        if (remedy->setting || ((const Episode *)episodes->pdata[i])->surplus) {
            continue;
        }
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, episodes->pdata[i]);
        g_autoptr(GArray) last = measure(inputs, result, one, threads, true);
        Remedy *found = &g_array_index(last, Remedy, 0);
        found->tried += remedy->tried;
        *remedy = *found;
        found->setting = NULL;
    }
    return remedies;
}
