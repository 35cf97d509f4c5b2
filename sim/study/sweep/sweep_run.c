/* Runs the combinations of one share, all on the engine that a few of them settle. */
#include <math.h>
#include <string.h>

#include "sim/engine/effort.h"
#include "sim/engine/run.h"
#include "sim/spec/gaps.h"
#include "sim/study/sweep/sweep.h"

enum {
    PROBES_MOST = 9,
};
/* About ten seconds of the requests engine on one core. */
#define AUTO_MOST_REQUESTS 120e6
#define UNFINISHED SIZE_MAX

/* These say that the rows are not what they seem: a setting has no effect, or all of them are too kind. */
static const char *const QUALIFYING_FINDINGS[] = {"tolerance-ignored", "no-request", "trace-too-coarse",
                                                  "no-node-model", NULL};

/* What a few combinations say about all of them. They are the same few in every share. */
typedef struct {
    Spec *example; /* the first that is valid, else the inputs as they are */
    char *example_name;
    bool too_costly; /* for the requests engine */
} Survey;

static void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->example, spec_free);
    g_free(survey->example_name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

typedef struct {
    Sweep *sweep;
    const Inputs *inputs;
    const Survey *survey;
    EngineChoice engine;
    Progress *progress;
    GMutex *gaps_lock; /* for the sweep's `not_modelled` */
} Work;

static Spec *resolve(const Sweep *sweep, const Inputs *inputs, size_t index, GError **error)
{
    g_autoptr(Value) settings = sweep_settings(sweep, index);
    return inputs_resolve(inputs, &(Policy){.settings = settings}, error);
}

static bool is_too_costly(const Sweep *sweep, const Spec *spec)
{
    const double most = AUTO_MOST_REQUESTS / (double)(sweep->combinations * sweep->seeds);
    return effort_of_load(spec, most) > most || run_choose_engine(spec, ENGINE_AUTO) == TRAFFIC_FLOW;
}

static bool take_survey(Survey *survey, const Sweep *sweep, const Inputs *inputs, EngineChoice choice,
                        GError **error)
{
    const size_t probes = MIN(sweep->combinations, PROBES_MOST);
    for (size_t i = 0; i < probes && !(survey->example && (choice != ENGINE_AUTO || survey->too_costly));
         i++) {
        const size_t index = i * (sweep->combinations - 1) / MAX(probes - 1, 1);
        g_autoptr(GError) invalid = NULL;
        g_autoptr(Spec) spec = resolve(sweep, inputs, index, &invalid);
        survey->too_costly = spec && choice == ENGINE_AUTO && is_too_costly(sweep, spec);
        if (spec && !survey->example) {
            survey->example = g_steal_pointer(&spec);
            survey->example_name = sweep_name(sweep, index);
        }
    }
    if (!survey->example) {
        survey->example = inputs_resolve(inputs, NULL, error);
        survey->too_costly = survey->example && is_too_costly(sweep, survey->example);
    }
    return survey->example != NULL;
}

/* Only a run with findings knows what its engine assumed, so there is one such run beside the others. */
static void gather_assumptions(const Work *work)
{
    const Survey *survey = work->survey;
    GPtrArray *into = work->sweep->assumptions;
    const RecordOptions options = {.engine = work->engine, .seed = work->sweep->seed, .findings = true};
    g_autoptr(GError) reported_by_its_row = NULL;
    g_autoptr(Result) result = result_of_run(survey->example, &options, &reported_by_its_row);
    const GPtrArray *sentences = result ? result->assumptions : survey->example->assumptions;
    for (size_t i = 0; i < sentences->len; i++) {
        g_ptr_array_add(into, g_strdup(sentences->pdata[i]));
    }
    for (size_t i = 0; result && i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (g_strv_contains(QUALIFYING_FINDINGS, finding->code)) {
            g_ptr_array_add(into, g_strdup(finding->message));
        }
    }
    if (into->len > 0 && survey->example_name) {
        g_ptr_array_add(into,
                        g_strdup_printf("These are the assumptions under %s; `run` with --set lists those "
                                        "of another combination.",
                                        survey->example_name));
    }
}

/* Leaves the row unfinished if it is interrupted. */
static bool run_seeds(const Work *work, size_t index, SweepRow *row, GError **error)
{
    const Sweep *sweep = work->sweep;
    g_autoptr(Spec) spec = resolve(sweep, work->inputs, index, error);
    if (!spec) {
        return false;
    }
    g_autofree Stats *by_seed = g_new(Stats, sweep->seeds);
    g_autoptr(GPtrArray) tiers = g_ptr_array_new_with_free_func(tiers_free);
    for (size_t i = 0; i < sweep->seeds; i++) {
        if (work->progress && work->progress->interrupted(work->progress)) {
            return true;
        }
        const RecordOptions options = {.engine = work->engine, .seed = sweep->seed + i};
        g_autoptr(Result) result = result_of_run(spec, &options, error);
        if (!result) {
            return false;
        }
        by_seed[i] = stats_of_result(result);
        g_ptr_array_add(tiers, tiers_of_result(result));
        row->seeds_met += by_seed[i].meets;
    }
    for (StatKind kind = 0; kind < STAT_KINDS; kind++) {
        row->of[kind] = stats_spread(by_seed, sweep->seeds, kind);
    }
    row->tiers = tiers_mean(tiers);
    row->withheld = gaps_withhold_verdict(spec);
    g_mutex_lock(work->gaps_lock);
    gap_set_add_all(sweep->not_modelled, spec->not_modelled);
    g_mutex_unlock(work->gaps_lock);
    row->index = index;
    return true;
}

/* From both ends inwards. The ends of a range tend to overload the pods, and so take longest: left to the
 * last, they would keep one thread busy while the others have finished. */
static bool run_combination(void *context, size_t turn, GError **error)
{
    const Work *work = context;
    const size_t nth = turn % 2 == 0 ? turn / 2 : work->sweep->rows->len - 1 - turn / 2;
    if (nth == 0) {
        gather_assumptions(work);
    }
    const size_t index = work->sweep->shard + nth * work->sweep->shards;
    SweepRow *row = &g_array_index(work->sweep->rows, SweepRow, nth);
    g_autoptr(GError) problem = NULL;
    if (run_seeds(work, index, row, &problem)) {
        return true;
    }
    if (!g_error_matches(problem, HPASIM_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    *row = (SweepRow){.index = index, .problem = g_strdup(problem->message)};
    return true;
}

static void keep_finished(Sweep *sweep)
{
    for (guint i = sweep->rows->len; i-- > 0;) {
        if (sweep_row(sweep, i)->index == UNFINISHED) {
            g_array_remove_index(sweep->rows, i);
        }
    }
    sweep->partial = sweep->rows->len < sweep_shard_size(sweep);
}

static bool has_expectations(const Spec *spec)
{
    bool any = expect_bound_count(&spec->expect) > 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        any = any || expect_bound_count(&spec->workloads[i].expect) > 0;
    }
    return any;
}

bool sweep_run(Sweep *sweep, const Inputs *inputs, const SweepPlan *plan, GError **error)
{
    g_assert(sweep->rows->len == 0 && plan->seeds > 0 && sweep->shard < sweep->shards);
    sweep->seed = plan->seed;
    sweep->seeds = plan->seeds;
    g_auto(Survey) survey = {0};
    if (!take_survey(&survey, sweep, inputs, plan->engine, error)) {
        return false;
    }
    const bool flow = plan->engine == ENGINE_AUTO ? survey.too_costly : plan->engine == ENGINE_FLOW;
    sweep->engine = flow ? TRAFFIC_FLOW : TRAFFIC_REQUESTS;
    sweep->kubernetes_minor = survey.example->kubernetes.minor;
    sweep->duration_s = time_to_s(survey.example->duration_ms);
    sweep->has_expectations = has_expectations(survey.example);

    g_auto(GMutex) gaps_lock;
    g_mutex_init(&gaps_lock);
    Work work = {sweep, inputs, &survey, flow ? ENGINE_FLOW : ENGINE_REQUESTS, plan->progress, &gaps_lock};
    const size_t count = sweep_shard_size(sweep);
    g_array_set_size(sweep->rows, (guint)count);
    for (size_t i = 0; i < count; i++) {
        g_array_index(sweep->rows, SweepRow, i).index = UNFINISHED;
    }
    if (count == 0) {
        gather_assumptions(&work);
    }
    if (!runner_run_watched(count, plan->threads, run_combination, &work, plan->progress, error)) {
        return false;
    }
    keep_finished(sweep);
    return sweep_check_any_valid(sweep, error);
}

bool sweep_check_any_valid(const Sweep *sweep, GError **error)
{
    if (sweep_skipped(sweep) == sweep->combinations) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s (no combination is valid)",
                    sweep_row(sweep, 0)->problem);
        return false;
    }
    return true;
}
