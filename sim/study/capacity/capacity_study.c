#include "sim/study/capacity/capacity_study.h"

#include "sim/record/blame.h"
#include "sim/spec/error.h"
#include "sim/study/capacity/default_goal.h"
#include "sim/study/capacity/lifts.h"
#include "sim/study/capacity/load_steps.h"

enum {
    NO_STEP = -1,
    /* Runs at a time while a break is bracketed. It is fixed, so that the threads change no result. */
    BATCH = 2,
    STRIDE = 9, /* steps; two batches narrow it to one */
};

#define CLEAR_MISS 2.0
/* Of load_run_gain: a tenth nearer the goal. Less may be chance. */
#define NOTABLE_GAIN 0.1
#define RESERVE_GROWTH 1.5

typedef struct {
    const Inputs *inputs;
    CapacityStudy *study;
    GArray *steps;  /* the multiples to try */
    int today;      /* an index among them */
    GStrv settings; /* the default goal and all lifts so far */
    GArray *open;   /* of CapacityBreak: those at the load that it is getting past */
    size_t lifts;   /* that were made, needed or not */
    size_t breaks;  /* that were filed under a limit */
    GError *error;
} Search;

/* Indices of steps: the goal held at one, and failed at the other. Either may be NO_STEP. */
typedef struct {
    int held, broke;
    double holds_again_at;
} Bracket;

static double multiple_at(const Search *search, int step)
{
    return step == NO_STEP ? NAN : g_array_index(search->steps, double, step);
}

static int last_step(const Search *search)
{
    return (int)search->steps->len - 1;
}

static bool goes_on(const Search *search)
{
    return !search->error && search->study->end == CAPACITY_REACHED;
}

static RecordOptions whole_run(const Search *search, uint64_t seed)
{
    return (RecordOptions){.engine = search->study->plan.engine, .seed = seed, .findings = true};
}

static bool run_all(Search *search, const GPtrArray *runs)
{
    const CapacityPlan *plan = &search->study->plan;
    if (!search->error && plan->progress && plan->progress->interrupted(plan->progress)) {
        search->study->end = CAPACITY_INTERRUPTED;
    }
    if (search->error || search->study->end == CAPACITY_INTERRUPTED) {
        return false;
    }
    search->study->runs += runs->len;
    return load_runs_execute(runs, plan->threads, &search->error);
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
    add_run(search, runs, multiple, search->settings, whole_run(search, search->study->plan.seed));
    return run_all(search, runs) ? load_run_ref(runs->pdata[0]) : NULL;
}

static void note_held(Search *search, LoadRun *run)
{
    g_clear_pointer(&search->study->reached, load_run_unref);
    search->study->reached = load_run_ref(run);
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
            add_run(search, runs, multiple_at(search, steps[i]), search->settings, quick);
        }
        if (!run_all(search, runs)) {
            break;
        }
        bool failed = false;
        for (int i = 0; i < count; i++) {
            const bool meets = load_run_meets(runs->pdata[i]);
            if (meets && failed) {
                bracket.holds_again_at = multiple_at(search, steps[i]);
            } else if (meets) {
                bracket.held = steps[i];
                note_held(search, runs->pdata[i]);
            } else if (!failed) {
                bracket.broke = steps[i];
                failed = true;
            }
        }
    }
    return bracket;
}

static void break_clear(void *element)
{
    CapacityBreak *one = element;
    load_run_unref(one->failed);
    g_clear_pointer(&one->past, load_run_unref);
    g_strfreev(one->settings);
}

static void limit_free(void *element)
{
    CapacityLimit *limit = element;
    g_array_unref(limit->breaks);
    g_free(limit);
}

static CapacityLimit *known_limit(const CapacityStudy *study, const Finding *finding, const char *where)
{
    for (guint i = 0; i < study->limits->len; i++) {
        CapacityLimit *limit = study->limits->pdata[i];
        if (g_strcmp0(limit->code, finding ? finding->code : NULL) == 0 &&
            g_strcmp0(limit->where, where) == 0) {
            return limit;
        }
    }
    return NULL;
}

/* Takes over the break. */
static void file_break(Search *search, CapacityBreak one)
{
    CapacityLimit *limit = known_limit(search->study, one.finding, one.where);
    if (!limit) {
        limit = g_new(CapacityLimit, 1);
        *limit = (CapacityLimit){one.finding ? one.finding->code : NULL, one.where,
                                 g_array_new(FALSE, FALSE, sizeof one)};
        g_array_set_clear_func(limit->breaks, break_clear);
        g_ptr_array_add(search->study->limits, limit);
    }
    one.order = search->breaks++;
    g_array_append_val(limit->breaks, one);
}

static void open_break(Search *search, CapacityBreak one)
{
    load_run_ref(one.failed);
    g_array_append_val(search->open, one);
}

static void adopt_settings(Search *search, const LoadRun *run)
{
    g_strfreev(search->settings);
    search->settings = g_strdupv(run->settings);
}

static LiftGrowth growth_for(const Search *search, const LoadRun *failed, const Finding *finding)
{
    const double to_target = search->study->plan.up_to / failed->multiple;
    const bool again = finding && known_limit(search->study, finding, lift_place_of(finding));
    return (LiftGrowth){to_target, again ? fmin(to_target, RESERVE_GROWTH) : 1};
}

/* Where lifts are looked for, in this order. */
typedef enum {
    FROM_BLAMED,
    FROM_OTHER_FINDINGS,
    FROM_MORE_PODS,
} LiftSource;

static GArray *lifts_from(const Search *search, const LoadRun *failed, const Finding *blamed,
                          LiftSource source)
{
    GArray *lifts = lifts_new();
    const GPtrArray *findings = failed->result->findings;
    for (guint i = 0; source != FROM_MORE_PODS && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (source == FROM_BLAMED ? finding == blamed
                                  : finding != blamed && (finding->kind.harms & HARMS_SERVICE)) {
            lifts_add_fixes(lifts, search->inputs, failed, finding, growth_for(search, failed, finding));
        }
    }
    if (source == FROM_MORE_PODS) {
        lifts_add_pods(lifts, failed, growth_for(search, failed, NULL));
    }
    return lifts;
}

static LoadRun *run_with(const Search *search, const LoadRun *failed, char *const *more)
{
    g_auto(GStrv) settings = settings_merged(search->settings, more);
    return load_run_new(search->inputs, failed->multiple, settings, whole_run(search, failed->options.seed));
}

/* A run for each lift. Those that the inputs refuse, or that change nothing, leave the array. */
static GPtrArray *runs_for(const Search *search, const LoadRun *failed, GArray *lifts)
{
    GPtrArray *runs = load_runs_new();
    while (runs->len < lifts->len) {
        Lift *lift = &g_array_index(lifts, Lift, runs->len);
        g_autoptr(LoadRun) run = run_with(search, failed, lift->settings);
        if (run->spec && *lift->settings) {
            g_ptr_array_add(runs, g_steal_pointer(&run));
        } else if (lift->unsized) {
            g_strfreev(lift->settings);
            lift->settings = g_steal_pointer(&lift->unsized);
        } else {
            g_array_remove_index(lifts, runs->len);
        }
    }
    return runs;
}

static bool still_shows(const Finding *finding, const Result *result)
{
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *other = result->findings->pdata[i];
        if (other->id == finding->id && other->level <= finding->level &&
            g_strcmp0(lift_place_of(other), lift_place_of(finding)) == 0) {
            return true;
        }
    }
    return false;
}

/* Higher is better, and 0 is no help. The blamed finding's fix may only uncover the next limit, and of two
 * that help, its likelier one wins. Any other lift must show its worth in the figures. */
static double merit(const LoadRun *failed, const Lift *lift, const LoadRun *lifted, LiftSource source)
{
    const double gain = load_run_gain(failed, lifted);
    if (source != FROM_BLAMED) {
        return gain >= NOTABLE_GAIN ? gain : 0;
    }
    if (load_run_meets(lifted)) {
        return 2;
    }
    return expect_is_about_service(load_run_miss(failed)->kind) &&
           (gain >= NOTABLE_GAIN || !still_shows(lift->finding, lifted->result));
}

/* Opens the break with the best lift from this source, and returns the run with that; NULL if none helps. */
static LoadRun *lift_from(Search *search, CapacityBreak one, LiftSource source)
{
    g_autoptr(GArray) lifts = lifts_from(search, one.failed, one.finding, source);
    g_autoptr(GPtrArray) runs = runs_for(search, one.failed, lifts);
    if (!run_all(search, runs)) {
        return NULL;
    }
    guint best = 0;
    double most = 0;
    for (guint i = 0; i < runs->len; i++) {
        const double own = merit(one.failed, &g_array_index(lifts, Lift, i), runs->pdata[i], source);
        best = own > most ? i : best;
        most = fmax(most, own);
    }
    if (most == 0) {
        return NULL;
    }
    const Lift *lift = &g_array_index(lifts, Lift, best);
    LoadRun *lifted = runs->pdata[best];
    one.finding = lift->finding;
    one.settings = g_strdupv(lift->settings);
    one.where = lift->where;
    open_break(search, one);
    adopt_settings(search, lifted);
    search->lifts++;
    return load_run_ref(lifted);
}

/* Records what gave way in the run. Returns the run with that lifted, or ends the search. */
static LoadRun *lift_one(Search *search, LoadRun *failed)
{
    const Expectation *miss = load_run_miss(failed);
    const bool of_service = expect_is_about_service(miss->kind), spent = search->lifts >= CAPACITY_MOST_LIFTS;
    CapacityBreak one = {.holds_at = NAN,
                         .fails_at = failed->multiple,
                         .holds_again_at = NAN,
                         .seed = failed->options.seed,
                         .failed = failed,
                         .finding = blame_finding(failed->result->findings, miss)};
    for (LiftSource source = FROM_BLAMED; !spent && source <= (of_service ? FROM_MORE_PODS : FROM_BLAMED);
         source++) {
        LoadRun *lifted = lift_from(search, one, source);
        if (lifted) {
            return lifted;
        }
    }
    if (goes_on(search)) {
        search->study->end = spent        ? CAPACITY_TOO_MANY_LIFTS
                             : of_service ? CAPACITY_NO_FIX
                                          : CAPACITY_OVER_BUDGET;
        one.finding = of_service ? one.finding : NULL;
        one.where = one.finding ? lift_place_of(one.finding) : miss->judged;
        open_break(search, one);
    }
    return NULL;
}

/* `before`, and the lifts of all open breaks but one. */
static GStrv settings_without(const Search *search, char *const *before, guint left_out)
{
    GStrv settings = g_strdupv((char **)before);
    for (guint i = 0; i < search->open->len; i++) {
        if (i != left_out) {
            g_auto(GStrv) so_far = settings;
            settings = settings_merged(so_far, g_array_index(search->open, CapacityBreak, i).settings);
        }
    }
    return settings;
}

/* A lift that was made on the way to a later one may not be needed beside that, and then its limit did not
 * give way. Takes over `past`, and returns the run that meets the goal with the lifts that are left. */
static LoadRun *drop_needless_lifts(Search *search, char *const *before, LoadRun *past)
{
    for (guint i = 0; i + 1 < search->open->len;) {
        g_auto(GStrv) settings = settings_without(search, before, i);
        g_autoptr(GPtrArray) runs = load_runs_new();
        LoadRun *without = load_run_new(search->inputs, past->multiple, settings, past->options);
        g_ptr_array_add(runs, without);
        if (without->spec && run_all(search, runs) && load_run_meets(without)) {
            break_clear(&g_array_index(search->open, CapacityBreak, i));
            g_array_remove_index(search->open, i);
            adopt_settings(search, without);
            load_run_unref(past);
            past = load_run_ref(without);
        } else {
            i++;
        }
    }
    return past;
}

/* Lifts limits until the goal is met at the load and on the seed of `failed`, or the search ends. */
static void get_past(Search *search, LoadRun *failed, Bracket bracket)
{
    g_autoptr(LoadRun) past = load_run_ref(failed);
    while (past && !load_run_meets(past)) {
        g_autoptr(LoadRun) before = past;
        past = lift_one(search, before);
    }
    if (past) {
        past = drop_needless_lifts(search, failed->settings, past);
        note_held(search, past);
    }
    for (guint i = 0; i < search->open->len; i++) {
        CapacityBreak one = g_array_index(search->open, CapacityBreak, i);
        if (i == 0) {
            one.holds_at = multiple_at(search, bracket.held);
            one.holds_again_at = bracket.holds_again_at;
        }
        one.past = past ? load_run_ref(past) : NULL;
        file_break(search, one);
    }
    g_array_set_size(search->open, 0);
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
        note_held(search, today);
    }
    while (goes_on(search) && bracket.held != last_step(search)) {
        bracket = narrow(search, bracket);
        if (bracket.broke == NO_STEP) {
            break;
        }
        g_autoptr(LoadRun) failed = run_one(search, multiple_at(search, bracket.broke));
        if (failed) {
            get_past(search, failed, bracket);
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
                    whole_run(search, study->plan.seed + nth));
        }
        study->seeds_met = 0;
        if (!run_all(search, runs)) {
            return;
        }
        LoadRun *failed = NULL, *met = NULL;
        for (guint i = runs->len; i-- > 0;) {
            *(load_run_meets(runs->pdata[i]) ? &met : &failed) = runs->pdata[i];
            study->seeds_met += load_run_meets(runs->pdata[i]);
        }
        if (met) {
            note_held(search, met);
        }
        again = failed && goes_on(search);
        if (again) {
            get_past(search, failed, (Bracket){NO_STEP, NO_STEP, NAN});
            again = goes_on(search);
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
    add_run(search, runs, reached->multiple, reached->settings, whole_run(search, reached->options.seed));
    if (run_all(search, runs)) {
        note_held(search, runs->pdata[0]);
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
