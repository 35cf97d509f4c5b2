#include "sim/study/capacity/capacity_study.h"

#include "sim/spec/error.h"
#include "sim/study/capacity/default_goal.h"
#include "sim/study/capacity/getting_past.h"
#include "sim/study/capacity/load_steps.h"

enum {
    /* Runs at a time while a break is bracketed. It is fixed, so that the threads change no result. */
    BATCH = 2,
    STRIDE = 9, /* steps; two batches narrow it to one */
};

#define CLEAR_MISS 2.0

static int last_step(const Search *search)
{
    return (int)search->steps->len - 1;
}

static void add_run(Search *search, GPtrArray *runs, double multiple, char *const *settings,
                    RecordOptions options)
{
    LoadRun *run = load_run_new(search->inputs, multiple, settings, options);
    g_ptr_array_add(runs, run);
    if (!run->spec && !search->error) {
        g_set_error(&search->error, HPASIM_ERROR, ERROR_INPUT,
                    "capacity: %g times the load is more than can be simulated, expected a lower --up-to",
                    multiple);
    }
}

/* With its findings. NULL after an error or an interruption. */
static LoadRun *run_one(Search *search, double multiple)
{
    g_autoptr(GPtrArray) runs = load_runs_new();
    add_run(search, runs, multiple, search->settings, search_whole_run(search, search->study->plan.seed));
    return search_run_all(search, runs) ? load_run_ref(runs->pdata[0]) : NULL;
}

/* The next steps to try, rising; returns how many. It strides away from what is known until it has both ends.
 */
static int choose_steps(const Search *search, Bracket bracket, int steps[BATCH])
{
    int count = 0;
    for (int nth = 1; nth <= BATCH; nth++) {
        const int step = bracket.broke == NO_STEP ? MIN(bracket.held + nth * STRIDE, last_step(search))
                         : bracket.held == NO_STEP
                             ? MAX(bracket.broke - (BATCH + 1 - nth) * STRIDE, 0)
                             : bracket.held + nth * (bracket.broke - bracket.held) / (BATCH + 1);
        if (step != bracket.held && step != bracket.broke && (count == 0 || step != steps[count - 1])) {
            steps[count++] = step;
        }
    }
    return count;
}

/* Narrows it to neighbouring steps, or until the last holds or the first fails. The lowest failure counts. */
static Bracket narrow(Search *search, Bracket bracket)
{
    const CapacityPlan *plan = &search->study->plan;
    const RecordOptions quick = {.engine = plan->engine, .seed = plan->seed, .cutoff.ratio = CLEAR_MISS};
    int steps[BATCH];
    for (int count; (count = choose_steps(search, bracket, steps)) > 0;) {
        g_autoptr(GPtrArray) runs = load_runs_new();
        for (int i = 0; i < count; i++) {
            add_run(search, runs, search_multiple_at(search, steps[i]), search->settings, quick);
        }
        if (!search_run_all(search, runs)) {
            break;
        }
        bool failed = false;
        for (int i = 0; i < count; i++) {
            const bool meets = load_run_meets(runs->pdata[i]);
            if (meets && failed) {
                bracket.holds_again_at = search_multiple_at(search, steps[i]);
            } else if (meets) {
                bracket.held = steps[i];
                search_note_held(search, runs->pdata[i]);
            } else if (!failed) {
                bracket.broke = steps[i];
                failed = true;
            }
        }
    }
    return bracket;
}

static void limit_free(void *element)
{
    CapacityLimit *limit = element;
    g_array_unref(limit->breaks);
    g_free(limit);
}

static void show_progress(const Search *search, int step)
{
    Progress *progress = search->study->plan.progress;
    if (progress && step >= search->today) { /* The confirmation counts as one more step. */
        progress->show(progress, (size_t)(step - search->today), search->steps->len - (size_t)search->today);
    }
}

static void climb(Search *search)
{
    LoadRun *today = search->study->today;
    Bracket bracket = {NO_STEP, search->today, NAN};
    if (load_run_meets(today)) {
        bracket = (Bracket){search->today, NO_STEP, NAN};
        search_note_held(search, today);
    }
    while (search_goes_on(search) && bracket.held != last_step(search)) {
        bracket = narrow(search, bracket);
        if (bracket.broke == NO_STEP) {
            break;
        }
        g_autoptr(LoadRun) failed = run_one(search, search_multiple_at(search, bracket.broke));
        if (failed) {
            search_get_past(search, failed, bracket);
        }
        bracket = (Bracket){bracket.broke, NO_STEP, NAN};
        show_progress(search, bracket.held);
    }
}

/* Runs what was reached on every seed. At the target, a seed that fails has its limits lifted too. */
static void confirm(Search *search)
{
    CapacityStudy *study = search->study;
    for (bool again = study->reached != NULL; again;) {
        g_autoptr(GPtrArray) runs = load_runs_new();
        for (size_t nth = 0; nth < study->plan.seeds; nth++) {
            add_run(search, runs, study->reached->multiple, study->reached->settings,
                    search_whole_run(search, study->plan.seed + nth));
        }
        study->seeds_met = 0;
        if (!search_run_all(search, runs)) {
            return;
        }
        LoadRun *failed = NULL, *met = NULL;
        for (guint i = runs->len; i-- > 0;) {
            *(load_run_meets(runs->pdata[i]) ? &met : &failed) = runs->pdata[i];
            study->seeds_met += load_run_meets(runs->pdata[i]);
        }
        if (met) {
            search_note_held(search, met);
        }
        again = failed && search_goes_on(search);
        if (again) {
            search_get_past(search, failed, (Bracket){NO_STEP, NO_STEP, NAN});
            again = search_goes_on(search);
        }
    }
}

/* A surge that is sized to the autoscaler says nothing about how much more the autoscaler can take. */
static bool check_loads(const Inputs *inputs, GError **error)
{
    g_autoptr(Spec) spec = inputs_resolve(inputs, NULL, error);
    bool loaded = false;
    for (size_t i = 0; spec && i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        if (workload->app.load_source == LOAD_MADE_UP) {
            g_set_error(
                error, HPASIM_ERROR, ERROR_INPUT,
                "capacity: %s has no load to multiply, expected today's with --load or in the scenario",
                workload->name);
            return false;
        }
        const ServerModel *model = &workload->app.model;
        loaded = loaded || (model->load && model->load_scale > 0 &&
                            (curve_ceiling(model->load) > 0 || curve_has_impulses(model->load)));
    }
    if (spec && !loaded) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "capacity: there is no load to multiply, expected today's with --load or in the scenario");
    }
    return loaded;
}

/* The goal may hold over a tier that has given way, such as a queue or an optional callee. */
static void look_at_reached(Search *search)
{
    const LoadRun *reached = search->study->reached;
    if (!reached || reached->result->findings || search->error) {
        return;
    }
    g_autoptr(GPtrArray) runs = load_runs_new();
    add_run(search, runs, reached->multiple, reached->settings,
            search_whole_run(search, reached->options.seed));
    if (search_run_all(search, runs)) {
        search_note_held(search, runs->pdata[0]);
    }
}

static void run_today(Search *search)
{
    CapacityStudy *study = search->study;
    study->today = run_one(search, 1);
    study->default_goal = study->today ? default_goal_settings(study->today->result) : NULL;
    if (study->default_goal && *study->default_goal) {
        g_strfreev(search->settings);
        search->settings = g_strdupv(study->default_goal);
        load_run_unref(study->today);
        study->today = run_one(search, 1);
    }
    if (!study->today && !search->error) {
        g_set_error(&search->error, HPASIM_ERROR, ERROR_SYSTEM,
                    "capacity: interrupted before there was a result");
    }
}

CapacityStudy *capacity_study_run(const Inputs *inputs, const CapacityPlan *plan, GError **error)
{
    g_assert(plan->up_to >= 1 && plan->seeds > 0);
    if (!check_loads(inputs, error)) {
        return NULL;
    }
    g_autoptr(CapacityStudy) study = g_new0(CapacityStudy, 1);
    study->plan = *plan;
    study->plan.engine = plan->engine == ENGINE_AUTO ? ENGINE_FLOW : plan->engine;
    study->load_scale = inputs_load_scale(inputs);
    study->limits = g_ptr_array_new_with_free_func(limit_free);
    Search search = {.inputs = inputs, .study = study, .settings = g_new0(char *, 1)};
    g_autoptr(GArray) steps = search.steps = load_steps_new(plan->up_to, &search.today);
    search.open = g_array_new(FALSE, FALSE, sizeof(CapacityBreak));
    run_today(&search);
    if (study->today) {
        climb(&search);
        confirm(&search);
        look_at_reached(&search);
        show_progress(&search, (int)steps->len);
    }
    g_array_unref(search.open);
    g_strfreev(search.settings);
    if (search.error) {
        g_propagate_error(error, search.error);
        return NULL;
    }
    return g_steal_pointer(&study);
}

void capacity_study_free(CapacityStudy *study)
{
    g_clear_pointer(&study->today, load_run_unref);
    g_clear_pointer(&study->reached, load_run_unref);
    g_ptr_array_unref(study->limits);
    g_strfreev(study->default_goal);
    g_free(study);
}

bool capacity_study_succeeded(const CapacityStudy *study)
{
    return study->end == CAPACITY_REACHED && study->seeds_met == study->plan.seeds;
}
