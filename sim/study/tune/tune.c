#include "sim/study/tune/tune.h"

#include "sim/spec/format.h"
#include "sim/study/tune/tune_choice.h"
#include "sim/study/tune/tune_headroom.h"
#include "sim/study/tune/tune_load.h"
#include "sim/study/tune/tune_notes.h"
#include "sim/study/tune/tune_reach.h"
#include "sim/study/tune/tune_search.h"

enum {
    SEARCH_SEEDS = 3,
    CONFIRM_SEEDS = 10,
    QUICK_CONFIRM_SEEDS = 3,
    FINALISTS = 5,
    HELD_OUT_PARTS = 3, /* one in so many days of a trace */
    MOST_NAMED = 5,
    MOST_AXES = 100, /* the search's budget cannot scan more, and each costs runs of the whole cluster */
};

/* The finalists, on fresh seeds. */
typedef struct {
    TunePass pass;
    Trial *baseline;
    Trial *trial;   /* the best so far; it may be the baseline */
    Point *point;   /* the same in the search */
    GPtrArray *all; /* owns them */
} Finals;

static void free_trial(void *trial)
{
    trial_free(trial);
}

void tuning_free(Tuning *tuning)
{
    g_clear_pointer(&tuning->baseline, candidate_free);
    g_clear_pointer(&tuning->best, candidate_free);
    g_clear_pointer(&tuning->nearest, candidate_free);
    g_array_unref(tuning->missed);
    g_array_unref(tuning->effects);
    g_ptr_array_unref(tuning->front);
    g_ptr_array_unref(tuning->candidates);
    g_ptr_array_unref(tuning->paths);
    g_ptr_array_unref(tuning->notes);
    g_free(tuning->out_of_reach);
    for (DrillKind kind = 0; kind < DRILL_KINDS; kind++) {
        g_free(tuning->drills[kind].what);
    }
    g_free(tuning);
}

static Tuning *tuning_new(void)
{
    Tuning *tuning = g_new(Tuning, 1);
    *tuning = (Tuning){
        .candidates = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free),
        .front = g_ptr_array_new(),
        .paths = g_ptr_array_new_with_free_func(g_free),
        .missed = g_array_new(FALSE, FALSE, sizeof(Expectation)),
        .effects = g_array_new(FALSE, FALSE, sizeof(TuneEffect)),
        .baseline_headroom = {.scale = NAN},
        .best_headroom = {.scale = NAN},
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    return tuning;
}

static TrialPlan plan_search(const TunePlan *plan)
{
    const EngineChoice engine = plan->engine == ENGINE_AUTO ? ENGINE_FLOW : plan->engine;
    return (TrialPlan){.first = {.engine = engine, .seed = plan->seed, .timeline = plan->timelines},
                       .seeds = plan->seeds   ? plan->seeds
                                : plan->quick ? 1
                                              : SEARCH_SEEDS,
                       .threads = plan->threads};
}

static TunePass plan_finals(const Search *search)
{
    TrialPlan plan = search->pass.plan;
    plan.first.seed += plan.seeds;
    plan.first.findings = plan.first.episodes = true;
    plan.seeds = MAX(search->quick ? QUICK_CONFIRM_SEEDS : CONFIRM_SEEDS, plan.seeds);
    return (TunePass){.plan = plan, .progress = search->pass.progress};
}

/* Whole days at the end of a trace of two days or more. A curve has no days that its seeds do not vary. */
static TimeMs held_out_ms(const Spec *spec)
{
    const int64_t days = spec->duration_ms / DAY_MS;
    for (size_t i = 0; days >= 2 && i < spec->workload_count; i++) {
        if (spec->workloads[i].app.trace_step_s > 0) {
            return MAX(days / HELD_OUT_PARTS, 1) * DAY_MS;
        }
    }
    return 0;
}

/* NULL for the whole run. */
static Excerpt *part_to_search(const Spec *spec, const TunePlan *plan)
{
    const TimeMs until_ms = spec->duration_ms - held_out_ms(spec);
    if (plan->quick && until_ms > DAY_MS) {
        return load_busiest_day(spec, until_ms);
    }
    return until_ms < spec->duration_ms ? excerpt_of_beginning(until_ms) : NULL;
}

static Trial *run_final(Finals *finals, Search *search, Point *point, GError **error)
{
    Trial *trial = trial_new(search->inputs, point->trial->candidate->settings, error);
    if (!trial) {
        return NULL;
    }
    g_ptr_array_add(finals->all, trial);
    const Trial *baseline = finals->baseline ? finals->baseline : trial;
    if (!trials_run(&trial, 1, baseline, &finals->pass, 0, error) ||
        (trial->verdict.meets && !search_drill(search, point, error))) {
        return NULL;
    }
    const Rules rules = rules_for_confirmation(&search->rules);
    const Flaw flaw = rules_check(&rules, baseline->runs, trial->runs);
    trial->flaw = flaw.kind != FLAW_NONE ? flaw : point->drills.flaw;
    return trial;
}

static bool run_final_baseline(Finals *finals, Search *search, GError **error)
{
    finals->trial = finals->baseline = run_final(finals, search, search_point(search, 0), error);
    return finals->baseline != NULL;
}

static bool beats(const Trial *a, const Trial *b)
{
    if (trial_is_safe(a) || trial_is_safe(b)) {
        return trial_is_safe(a) && (!trial_is_safe(b) || a->cost < b->cost);
    }
    return trial_passes(a) != trial_passes(b) ? trial_passes(a) : trial_strain(a) < trial_strain(b);
}

/* Each finalist that fails sends the search back for one with more to spare. */
static bool run_finals(Finals *finals, Search *search, GError **error)
{
    if (!finals->baseline && !run_final_baseline(finals, search, error)) {
        return false;
    }
    for (int round = 1; search_choice(search); round++) {
        Point *point = search_choice(search);
        Trial *trial =
            point == search_point(search, 0) ? finals->baseline : run_final(finals, search, point, error);
        if (!trial) {
            return false;
        }
        if (beats(trial, finals->trial)) {
            finals->trial = trial;
            finals->point = point;
        }
        const bool hopeless = !trial_passes(point->trial) && !trial_passes(trial);
        if (trial_is_safe(trial) || hopeless || round == FINALISTS) {
            break;
        }
        if (!search_retreat(search, point, trial, error)) {
            return false;
        }
    }
    return true;
}

static int most_telling_first(const void *first, const void *second)
{
    const TuneEffect *a = first, *b = second;
    if (a->needed != b->needed) {
        return b->needed - a->needed;
    }
    const double x = fabs(a->back[STAT_COST].mean), y = fabs(b->back[STAT_COST].mean);
    return (x < y) - (x > y);
}

/* An effect is a difference of figures, so these runs go to their end whatever they miss. */
static bool run_effects(Search *search, const Point *chosen, GError **error)
{
    bool ran = search_take_back(search, chosen, error);
    for (size_t i = 0; i < search->axes->len && ran; i++) {
        const Point *without = search_without(search, chosen, i);
        ran = !without || search_complete(search, without, error);
    }
    return ran;
}

static void list_effects(Tuning *tuning, const Search *search, const Point *chosen)
{
    const Candidate *with = chosen->trial->candidate;
    size_t nth = 0;
    for (size_t i = 0; i < search->axes->len; i++) {
        if (chosen->at[i] == ((const Axis *)search->axes->pdata[i])->today) {
            continue;
        }
        const Point *without = search_without(search, chosen, i);
        TuneEffect effect = {.path = value_key_at(with->settings, nth),
                             .value = value_at(with->settings, nth)};
        nth++;
        if (without) {
            effect.valid = true;
            effect.needed =
                trial_strain(without->trial) > fmax(search->most_strain, trial_strain(chosen->trial));
            for (StatKind kind = 0; kind < STAT_KINDS; kind++) {
                effect.back[kind] =
                    stats_difference(with->by_seed, without->trial->candidate->by_seed, with->seeds, kind);
            }
        }
        g_array_append_val(tuning->effects, effect);
    }
    g_array_sort(tuning->effects, most_telling_first);
}

static int cheapest_first(const void *first, const void *second)
{
    const Candidate *a = *(Candidate *const *)first, *b = *(Candidate *const *)second;
    const StatKind kind =
        candidate_spread(a, STAT_COST).mean != candidate_spread(b, STAT_COST).mean ? STAT_COST : STAT_P95;
    const double x = candidate_spread(a, kind).mean, y = candidate_spread(b, kind).mean;
    return (x > y) - (x < y);
}

static void list_front(Tuning *tuning)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < tuning->candidates->len; i++) {
        Candidate *candidate = tuning->candidates->pdata[i];
        if (!candidate->stopped) {
            g_ptr_array_add(sorted, candidate);
        }
    }
    g_ptr_array_sort(sorted, cheapest_first);
    double lowest_s = INFINITY;
    for (size_t i = 0; i < sorted->len; i++) {
        const double p95_s = candidate_spread(sorted->pdata[i], STAT_P95).mean;
        if (p95_s < lowest_s) {
            lowest_s = p95_s;
            g_ptr_array_add(tuning->front, sorted->pdata[i]);
        }
    }
}

/* Moves the answer out of the finals. */
static bool take_answer(Tuning *tuning, const Search *search, const Finals *finals, GError **error)
{
    const bool passes = trial_passes(finals->trial);
    Trial *chosen = finals->trial;
    g_autoptr(Trial) again = NULL;
    if (chosen == finals->baseline) {
        chosen = again = trial_new(search->inputs, NULL, error);
        if (!again || !trials_run(&again, 1, finals->baseline, &finals->pass, 0, error)) {
            return false;
        }
    }
    goal_list_missed(chosen->runs, tuning->missed);
    *(passes ? &tuning->best : &tuning->nearest) = trial_take_candidate(chosen);
    tuning->baseline = trial_take_candidate(finals->baseline);
    return true;
}

static bool holds_today(const Trial *baseline, const Trial *trial)
{
    return goal_judge(baseline->runs, trial->runs, 1).meets;
}

/* It starts from the verdict of the fresh seeds, and so never contradicts it. The few seeds of the search
 * serve only where they gave the same, on the whole run. */
static bool measure_headroom(Tuning *tuning, const Search *search, const Finals *finals, GError **error)
{
    const Trial *today = search_point(search, 0)->trial, *best = finals->point->trial;
    const bool today_holds = holds_today(finals->baseline, finals->baseline);
    const bool best_holds = holds_today(finals->baseline, finals->trial);
    HeadroomBasis basis = {search->pass, today};
    const bool differs = holds_today(today, today) != today_holds || holds_today(today, best) != best_holds;
    tuning->headroom_is_fresh = differs || search->pass.excerpt;
    if (tuning->headroom_is_fresh) {
        basis.pass.excerpt = NULL;
        basis.pass.plan.first.seed = finals->pass.plan.first.seed;
        basis.pass.plan.seeds = differs ? finals->pass.plan.seeds : basis.pass.plan.seeds;
        basis.baseline = finals->baseline;
    }
    if (!headroom_measure(search, &basis, today, today_holds, &tuning->baseline_headroom, error)) {
        return false;
    }
    tuning->best_headroom = tuning->baseline_headroom;
    return best == today || headroom_measure(search, &basis, best, best_holds, &tuning->best_headroom, error);
}

/* Runs today's settings alone, first on the seeds of the search and then on the fresh ones. Sets
 * `out_of_reach` if both show that a search is in vain. */
static bool check_reach(Tuning *tuning, Search *search, Finals *finals, GError **error)
{
    const Trial *today = finals->point->trial;
    if (!reach_is_limited(today->candidate->spec, search->axes)) {
        return true;
    }
    if (!search_run_proposed(search, error)) {
        return false;
    }
    g_autoptr(GPtrArray) suspects = reach_only_misses(today->runs, search->axes);
    if (suspects->len == 0) {
        return true;
    }
    if (!run_final_baseline(finals, search, error)) {
        return false;
    }
    g_autoptr(GPtrArray) names = reach_only_misses(finals->baseline->runs, search->axes);
    if (names->len > 0) {
        tuning->out_of_reach = format_list(names, MOST_NAMED, "");
        sentences_add(
            tuning->notes,
            "To search the settings of a workload that misses, use --workload %s, or put \"%s:\" before a "
            "path in --vary.",
            (const char *)names->pdata[0], (const char *)names->pdata[0]);
    }
    return true;
}

/* A drill that failed was cut short, so it runs again for its figures. */
static bool list_drills(Tuning *tuning, const Search *search, const Finals *finals, GError **error)
{
    if (!search->drills || !finals->trial->verdict.meets) {
        return true;
    }
    const Value *settings = finals->trial->candidate->settings;
    DrillResults today, chosen = finals->point->drills;
    const bool known = value_count(settings) > 0 && chosen.flaw.kind == FLAW_NONE;
    if (!drills_run(search->drills, NULL, true, &today, error) ||
        (!known && !drills_run(search->drills, settings, true, &chosen, error))) {
        return false;
    }
    for (DrillKind kind = 0; kind < DRILL_KINDS; kind++) {
        tuning->drills[kind] =
            (TuneDrill){drills_describe(search->drills, kind), today.scores[kind], chosen.scores[kind]};
    }
    return true;
}

static bool search_and_confirm(Tuning *tuning, Search *search, Finals *finals, GError **error)
{
    if (!search_run(search, error)) {
        return false;
    }
    if (search->points->len == 1 && search->refusal) {
        g_propagate_error(error, g_steal_pointer(&search->refusal));
        return false;
    }
    return run_finals(finals, search, error) && run_effects(search, finals->point, error) &&
           list_drills(tuning, search, finals, error) &&
           (search->quick || !trial_passes(finals->trial) || measure_headroom(tuning, search, finals, error));
}

static bool conclude(Tuning *tuning, Search *search, GError **error)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(free_trial);
    Finals finals = {.pass = plan_finals(search), .point = search_point(search, 0), .all = trials};
    if (!check_reach(tuning, search, &finals, error) ||
        (!tuning->out_of_reach && !search_and_confirm(tuning, search, &finals, error))) {
        return false;
    }
    tuning->confirm_seed = finals.pass.plan.first.seed;
    tuning->flaw = finals.trial->verdict.meets ? finals.trial->flaw.kind : FLAW_NONE;
    list_effects(tuning, search, finals.point);
    tuning_note_goal(tuning, finals.baseline->runs->pdata[0]);
    tuning_note_chosen(tuning, finals.trial);
    tuning_note_rules(tuning, search->drills && search->rules.events_may_rise, finals.baseline, finals.trial);
    if (search->refusal) {
        sentences_add(tuning->notes, "The first combination that was refused: %s", search->refusal->message);
    }
    return take_answer(tuning, search, &finals, error);
}

/* Moves the candidates that have figures out of the search. */
static void take_tried(Tuning *tuning, Search *search)
{
    for (size_t i = 0; i < search->points->len; i++) {
        Trial *trial = search_point(search, i)->trial;
        if (trial_is_judged(trial)) {
            tuning->stopped += trial_is_stopped(trial);
            tuning->rejected[trial->flaw.kind] += trial->verdict.meets && trial->flaw.kind != FLAW_NONE;
            g_ptr_array_add(tuning->candidates, trial_take_candidate(trial));
        }
    }
    list_front(tuning);
    for (size_t i = 0; i < search->axes->len; i++) {
        const Axis *axis = search_axis(search, i);
        g_ptr_array_add(tuning->paths, g_strdup(axis->path));
        if (axis->meaning && !tuning->out_of_reach) {
            sentences_add(tuning->notes, "%s", axis->meaning);
        }
    }
    const Candidate *baseline = tuning->candidates->pdata[0];
    tuning->engine = run_choose_engine(baseline->spec, search->pass.plan.first.engine);
    tuning->search_seed = search->pass.plan.first.seed;
    tuning->search_seeds = search->pass.plan.seeds;
    const Excerpt *part = search->pass.excerpt;
    tuning->searched_from_ms = part ? part->from_ms : 0;
    tuning->searched_ms = part ? part->duration_ms : baseline->spec->duration_ms;
    tuning->held_out_ms = held_out_ms(baseline->spec);
    tuning_note_searched_part(tuning);
    tuning->invalid = search->invalid;
}

static Tuning *search_and_conclude(Search *search, GError **error)
{
    g_autoptr(Tuning) tuning = tuning_new();
    return conclude(tuning, search, error) ? g_steal_pointer(&tuning) : NULL;
}

/* NULL unless the search was interrupted and has something to show. */
static Tuning *salvage(const Search *search)
{
    const Trial *baseline = search_point(search, 0)->trial;
    Progress *progress = search->pass.progress;
    if (!progress || !progress->interrupted(progress) || !trial_is_judged(baseline)) {
        return NULL;
    }
    Tuning *tuning = tuning_new();
    tuning->partial = true;
    tuning_note_goal(tuning, baseline->runs->pdata[0]);
    return tuning;
}

static bool check_axes(const GPtrArray *axes, GError **error)
{
    if (axes->len == 0) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "tune: no autoscaler with settings to search, expected an HPA, a ScaledObject, app.wake or a "
            "Knative Service, or --vary PATH=VALUES");
        return false;
    }
    if (axes->len > MOST_AXES) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "tune: %u settings to search, expected at most %d; take one workload at a time with "
                    "--workload NAME, or name fewer settings with --vary",
                    axes->len, MOST_AXES);
        return false;
    }
    return true;
}

static Tuning *tune(const Inputs *inputs, const TuneRange *ranges, size_t range_count, const TunePlan *plan,
                    GError **error)
{
    g_autoptr(Trial) baseline = trial_new(inputs, NULL, error);
    if (!baseline) {
        return NULL;
    }
    const Spec *spec = baseline->candidate->spec;
    g_autoptr(GPtrArray) axes =
        range_count ? axes_of_ranges(spec, ranges, range_count) : axes_by_default(spec, plan);
    if (!check_axes(axes, error)) {
        return NULL;
    }
    g_autoptr(Excerpt) part = part_to_search(spec, plan);
    const TunePass pass = {plan_search(plan), part, plan->progress};
    g_autoptr(Search) search = search_new(inputs, axes, g_steal_pointer(&baseline), &pass);
    g_autoptr(Drills) drills = plan->skip_drills ? NULL : drills_new(inputs, spec, &pass);
    search->drills = drills;
    search->quick = plan->quick;
    search->rules.events_may_rise = plan->skip_drills;
    search->rules.memory_floor_bytes = plan->memory_floor_bytes;
    g_autoptr(GError) failure = NULL;
    Tuning *tuning = search_and_conclude(search, &failure);
    tuning = tuning ? tuning : salvage(search);
    if (!tuning) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    tuning->own_ranges = range_count == 0;
    take_tried(tuning, search);
    return tuning;
}

Tuning *tuning_run(const Inputs *inputs, const TuneRange *ranges, size_t range_count, const TunePlan *plan,
                   GError **error)
{
    Tuning *tuning = tune(inputs, ranges, range_count, plan, error);
    if (plan->progress) {
        plan->progress->show(plan->progress, 1, 1);
    }
    return tuning;
}
