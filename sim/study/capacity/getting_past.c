#include "sim/study/capacity/getting_past.h"

#include "sim/record/blame.h"
#include "sim/study/capacity/lifts.h"

/* Of load_run_gain: a tenth nearer the goal. Less may be chance. */
#define NOTABLE_GAIN 0.1
#define RESERVE_GROWTH 1.5

static void break_clear(void *element)
{
    CapacityBreak *one = element;
    load_run_unref(one->failed);
    g_clear_pointer(&one->past, load_run_unref);
    g_strfreev(one->settings);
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
    return load_run_new(search->inputs, failed->multiple, settings,
                        search_whole_run(search, failed->options.seed));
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
    if (!search_run_all(search, runs)) {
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
    if (search_goes_on(search)) {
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
        if (without->spec && search_run_all(search, runs) && load_run_meets(without)) {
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

void search_get_past(Search *search, LoadRun *failed, Bracket bracket)
{
    g_autoptr(LoadRun) past = load_run_ref(failed);
    while (past && !load_run_meets(past)) {
        g_autoptr(LoadRun) before = past;
        past = lift_one(search, before);
    }
    if (past) {
        past = drop_needless_lifts(search, failed->settings, past);
        search_note_held(search, past);
    }
    for (guint i = 0; i < search->open->len; i++) {
        CapacityBreak one = g_array_index(search->open, CapacityBreak, i);
        if (i == 0) {
            one.holds_at = search_multiple_at(search, bracket.held);
            one.holds_again_at = bracket.holds_again_at;
        }
        one.past = past ? load_run_ref(past) : NULL;
        file_break(search, one);
    }
    g_array_set_size(search->open, 0);
}
