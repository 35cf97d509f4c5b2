#include "sim/study/fixes.h"

#include "sim/engine/effort.h"
#include "sim/input/document/yaml_text.h"
#include "sim/record/blame.h"
#include "sim/spec/services.h"

#define QUICK_RUNS 2.0
#define UNNOTICED_EFFORT 1e6 /* in requests: a few hundredths of a second */
#define MOST_QUICK_RUNS 12.0
#define CHECKED_WORKLOADS 400 /* that `check` resolves in all, for its fixes */

#define HELPED_SHARE 0.8 /* of a measure, that may be left */
#define CURED_SHARE 0.5  /* with which no further fix is tried */
#define SAME_LATENCY 1.05

Spec *fixes_resolve(const RunSource *source, const char *const *settings)
{
    Policy policy = source->policy ? *source->policy : (Policy){.name = "fix"};
    g_autoptr(Value) all =
        policy.settings ? value_copy(policy.settings) : value_new_map((Origin){"--set", 0});
    g_autoptr(GError) refusal = NULL;
    for (; *settings; settings++) {
        g_auto(GStrv) sides = g_strsplit(*settings, "=", 2);
        const Value *value = yaml_text_option(sides[1], "--set", &refusal);
        if (!value) {
            return NULL;
        }
        value_put(all, sides[0], value);
    }
    policy.settings = all;
    return inputs_resolve(source->inputs, &policy, &refusal);
}

static Spec *resolve_fix(const RunSource *source, const Fix *fix)
{
    g_auto(GStrv) settings = fix_settings(fix);
    return fixes_resolve(source, (const char *const *)settings);
}

/* The worst of those that tell of the same thing. */
static const Finding *counterpart(const GPtrArray *findings, const Finding *finding)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *other = findings->pdata[i];
        if (other->id == finding->id && g_strcmp0(other->workload, finding->workload) == 0 &&
            g_strcmp0(other->callee, finding->callee) == 0) {
            return other;
        }
    }
    return NULL;
}

static bool has_new_error(const GPtrArray *before, const GPtrArray *after)
{
    for (guint i = 0; i < after->len && ((const Finding *)after->pdata[i])->level == LEVEL_ERROR; i++) {
        const Finding *old = counterpart(before, after->pdata[i]);
        if (!old || old->level != LEVEL_ERROR) {
            return true;
        }
    }
    return false;
}

/* The share of the finding that is left among the others. */
static double own_share_left(const Finding *finding, const GPtrArray *after)
{
    const Finding *left = counterpart(after, finding);
    if (!left || left->level > finding->level) {
        return 0;
    }
    return finding->failed >= 1  ? left->failed / finding->failed
           : finding->extent > 0 ? left->extent / finding->extent
                                 : 1;
}

/* The others are judged through their callers, as they may be sent more once those are mended. */
static bool is_front_door(const Result *result, size_t workload)
{
    const WorkloadSpec *spec = &result->spec->workloads[workload];
    return !workload_is_internal(spec) || workload_is_queue(spec);
}

static bool does_harm(const Result *before, const Result *after, const Finding *finding)
{
    /* Where most requests failed, the latency was that of the lucky ones. */
    const bool was_outage = before->failed_share > 0.5;
    for (guint i = 0; i < MIN(before->checks->len, after->checks->len); i++) {
        const Expectation *was = &g_array_index(before->checks, Check, i).outcome;
        if (was->met && !(was_outage && stat_is_latency(was->kind)) &&
            !g_array_index(after->checks, Check, i).outcome.met) {
            return true;
        }
    }
    for (size_t i = 0; i < before->workload_count; i++) {
        if (is_front_door(before, i) && g_strcmp0(before->workloads[i].name, finding->workload) == 0 &&
            after->workloads[i].failed > before->workloads[i].failed) {
            return true;
        }
    }
    return (before->meets && !after->meets) || after->failed > before->failed ||
           has_new_error(before->findings, after->findings);
}

static double served(const Result *result)
{
    double count = 0;
    for (size_t i = 0; i < result->workload_count; i++) {
        count += is_front_door(result, i) ? result->workloads[i].served : 0;
    }
    return count;
}

static double pod_hours(const Result *result)
{
    double hours = 0;
    for (size_t i = 0; i < result->workload_count; i++) {
        hours += result->workloads[i].pod_hours;
    }
    return hours;
}

/* As own_share_left, and 1 or more if the trouble has only taken another form. */
static double share_left(const Finding *finding, const Result *before, const Result *after)
{
    if (does_harm(before, after, finding)) {
        return INFINITY;
    }
    const double own = own_share_left(finding, after->findings);
    const double saved = before->failed - after->failed;
    if (finding->failed >= 1 && before->failed >= 1) {
        return fmax(own, 1 - saved / fmin(finding->failed, before->failed));
    }
    if (finding->spare_pod_hours > 0) {
        return fmax(own, 1 - (pod_hours(before) - pod_hours(after)) / finding->spare_pod_hours);
    }
    if (isnan(finding->start_s)) {
        return own;
    }
    if (finding->kind.harms & HARMS_SERVICE) { /* work that was left undone is slow once it is done */
        const bool slower = after->latency.p99_s > SAME_LATENCY * before->latency.p99_s;
        return slower && served(after) < served(before) + 1 ? 1 : own;
    }
    return (finding->kind.harms & HARMS_COST) && after->cost >= before->cost ? 1 : own;
}

static FixRun run_of(const Result *result)
{
    return (FixRun){result->failed, result->failed_share, result->latency.p95_s, result->cost, result->meets};
}

typedef struct {
    const Result *result;
    const RunSource *source;
    double runs; /* that are left */
} Trials;

/* A run with a fix. `result` is NULL if the inputs or the engine refuse it. */
typedef struct {
    Spec *spec;
    Result *result;
} Trial;

static void trial_clear(Trial *trial)
{
    g_clear_pointer(&trial->result, result_free);
    g_clear_pointer(&trial->spec, spec_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static Trial run_trial(Trials *trials, const Fix *fix)
{
    const RecordOptions plan = {
        .engine = trials->source->engine, .seed = trials->result->seed, .findings = true};
    g_autoptr(GError) refusal = NULL;
    Spec *spec = resolve_fix(trials->source, fix);
    trials->runs -= spec != NULL;
    return (Trial){spec, spec ? result_of_run(spec, &plan, &refusal) : NULL};
}

static const Finding *blamed_in(const Result *result)
{
    const Expectation *miss = blame_miss(result);
    return miss ? blame_finding(result->findings, miss) : NULL;
}

/* Lifting one limit often shows the next. Both fixes are shown if together they meet the expectations. */
static bool try_with_next(Trials *trials, Finding *finding, const Fix *fix, const Result *after)
{
    const Finding *next = blamed_in(after);
    const Fix *further = next ? finding_likeliest_fix(next) : NULL;
    if (!further || trials->runs < 1) {
        return false;
    }
    Fix *both = fix_join(fix, further);
    g_ptr_array_add(finding->fixes, both);
    g_auto(Trial) trial = run_trial(trials, both);
    if (trial.result && trial.result->meets &&
        share_left(finding, trials->result, trial.result) <= HELPED_SHARE) {
        const FixRun run = run_of(trial.result);
        finding_show_fix(finding, FIX_HELPS, both, &run);
        return true;
    }
    return false;
}

/* Until a fix cures the finding, and shows the best. */
static void try_finding(Trials *trials, Finding *finding, bool is_blamed)
{
    double least = HELPED_SHARE;
    const guint count = finding->fixes->len;
    for (guint i = 0; i < count && trials->runs >= 1 && least > CURED_SHARE; i++) {
        const Fix *fix = finding->fixes->pdata[i];
        if (fix->settings->len == 0) {
            continue;
        }
        g_auto(Trial) trial = run_trial(trials, fix);
        const double left = trial.result ? share_left(finding, trials->result, trial.result) : INFINITY;
        if (trial.result && left <= least) {
            const FixRun run = run_of(trial.result);
            finding_show_fix(finding, FIX_HELPS, fix, &run);
            least = left;
        } else if (finding->fix_state != FIX_HELPS) {
            finding_show_fix(finding, FIX_USELESS, NULL, NULL);
        }
        /* A mended service passes its load on, and as many requests may then fail in the next one. */
        const bool moved = trial.result && spec_has_calls(trial.spec) &&
                           own_share_left(finding, trial.result->findings) <= CURED_SHARE;
        if (trial.result && is_blamed && (left <= CURED_SHARE || moved) &&
            try_with_next(trials, finding, fix, trial.result)) {
            return;
        }
    }
}

/* Lower is tried sooner. */
typedef enum {
    URGENCY_BLAMED,
    URGENCY_ROOT,
    URGENCY_SYMPTOM,
    URGENCY_MINOR,
} Urgency;

static Urgency urgency_of(const Finding *finding, const Finding *blamed, bool went_well)
{
    const bool is_minor = finding->level == LEVEL_INFO || (went_well && finding->is_brief);
    return finding == blamed    ? URGENCY_BLAMED
           : is_minor           ? URGENCY_MINOR
           : finding->caused_by ? URGENCY_SYMPTOM
                                : URGENCY_ROOT;
}

void fixes_try(Result *result, const RunSource *source, FixEffort effort)
{
    if (effort == FIXES_NONE || result->findings->len == 0) {
        return;
    }
    const Finding *blamed = blamed_in(result);
    const bool went_well = result->failed == 0 && !blame_miss(result);
    const double unnoticed =
        fmin(UNNOTICED_EFFORT / effort_in_requests(result->spec, UNNOTICED_EFFORT), MOST_QUICK_RUNS);
    const double allowed = effort == FIXES_ALL ? INFINITY : fmax(QUICK_RUNS, unnoticed);
    Trials trials = {result, source, allowed};
    for (Urgency urgency = URGENCY_BLAMED; urgency <= URGENCY_MINOR; urgency++) {
        if (urgency == URGENCY_MINOR && effort == FIXES_QUICK) { /* a run that went well is not held up */
            trials.runs = floor(unnoticed) - (allowed - trials.runs);
        }
        for (guint i = 0; i < result->findings->len; i++) {
            if (urgency_of(result->findings->pdata[i], blamed, went_well) == urgency) {
                try_finding(&trials, result->findings->pdata[i], urgency == URGENCY_BLAMED);
            }
        }
    }
}

static bool removes(const Fix *fix, const Finding *finding, const GPtrArray *findings, const Inputs *inputs)
{
    g_autoptr(Spec) spec = resolve_fix(&(RunSource){.inputs = inputs}, fix);
    g_autoptr(GPtrArray) after = spec ? findings_in_spec(spec) : NULL;
    for (guint i = 0; after && i < after->len; i++) {
        const Finding *left = after->pdata[i];
        if (left->id == finding->id && g_strcmp0(left->workload, finding->workload) == 0 &&
            g_str_equal(left->message, finding->message)) {
            return false;
        }
    }
    return after && !has_new_error(findings, after);
}

void fixes_check(GPtrArray *findings, const Inputs *inputs, size_t workload_count)
{
    size_t checks = MAX(CHECKED_WORKLOADS / MAX(workload_count, 1), (size_t)QUICK_RUNS);
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        for (guint k = 0; k < finding->fixes->len && checks > 0 && finding->fix_state != FIX_HELPS; k++) {
            const Fix *fix = finding->fixes->pdata[k];
            if (fix->settings->len > 0) {
                checks--;
                const bool helps = removes(fix, finding, findings, inputs);
                finding_show_fix(finding, helps ? FIX_HELPS : FIX_USELESS, helps ? fix : NULL, NULL);
            }
        }
    }
}
