#include "sim/study/tune/tune_points.h"

static int *copy_at(const Search *search, const int *at)
{
    return g_memdup2(at, search->axes->len * sizeof *at);
}

static GBytes *key_of(const Search *search, const int *at)
{
    return g_bytes_new(at, search->axes->len * sizeof *at);
}

static void point_free(void *data)
{
    Point *point = data;
    trial_free(point->trial);
    g_free(point->at);
    g_free(point);
}

static Point *add_point(Search *search, const int *at, Trial *trial)
{
    Point *point = g_new0(Point, 1);
    *point = (Point){.at = copy_at(search, at), .trial = trial};
    g_ptr_array_add(search->points, point);
    g_hash_table_insert(search->seen, key_of(search, at), point);
    return point;
}

Search *search_new(const Inputs *inputs, const GPtrArray *axes, Trial *baseline, const TunePass *pass)
{
    Search *search = g_new(Search, 1);
    *search = (Search){
        .inputs = inputs,
        .axes = axes,
        .pass = *pass,
        .rules = rules_for_search(axes),
        .most_strain = 1,
        .points = g_ptr_array_new_with_free_func(point_free),
        .seen = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    g_autofree int *at = g_new(int, axes->len);
    for (size_t i = 0; i < axes->len; i++) {
        at[i] = search_axis(search, i)->today;
    }
    add_point(search, at, baseline);
    return search;
}

void search_free(Search *search)
{
    g_hash_table_unref(search->seen);
    g_ptr_array_unref(search->points);
    g_clear_error(&search->refusal);
    g_free(search);
}

void search_propose(Search *search, const int *at)
{
    g_autoptr(GBytes) key = key_of(search, at);
    if (g_hash_table_contains(search->seen, key)) {
        return;
    }
    g_autoptr(Value) settings = value_new_map((Origin){g_intern_static_string("tune"), 0});
    bool outside = false;
    for (size_t i = 0; i < search->axes->len; i++) {
        const Axis *axis = search_axis(search, i);
        outside = outside || at[i] == AXIS_KEEP;
        if (at[i] != axis->today) {
            value_put(settings, axis->path, value_ref(value_at(axis->values, (size_t)at[i])));
        }
    }
    g_autoptr(GError) refusal = NULL;
    Trial *trial = trial_new(search->inputs, settings, &refusal);
    if (trial) {
        add_point(search, at, trial)->barred = outside;
    } else {
        search->invalid++;
        search->refusal = search->refusal ? search->refusal : g_steal_pointer(&refusal);
        g_hash_table_insert(search->seen, g_steal_pointer(&key), NULL);
    }
}

void search_propose_step(Search *search, const Point *from, size_t axis, int index)
{
    g_autofree int *at = copy_at(search, from->at);
    at[axis] = index;
    search_propose(search, at);
}

Point *search_without(const Search *search, const Point *point, size_t axis)
{
    g_autofree int *at = copy_at(search, point->at);
    at[axis] = search_axis(search, axis)->today;
    g_autoptr(GBytes) key = key_of(search, at);
    return g_hash_table_lookup(search->seen, key);
}

static void find_flaws(const Search *search)
{
    const GPtrArray *baseline = search_point(search, 0)->trial->runs;
    for (size_t i = 0; i < search->ran; i++) {
        const Point *point = search_point(search, i);
        Trial *trial = point->trial;
        if (!trial_is_stopped(trial)) {
            const Flaw flaw = rules_check(&search->rules, baseline, trial->runs);
            trial->flaw = flaw.kind != FLAW_NONE ? flaw : point->drills.flaw;
        }
    }
}

static bool run_until(const Search *search, Trial *const *trials, size_t count, double ratio, GError **error)
{
    TunePass pass = search->pass;
    pass.plan.first.cutoff.ratio = ratio;
    if (!trials_run(trials, count, search_point(search, 0)->trial, &pass, 0, error)) {
        return false;
    }
    find_flaws(search);
    return true;
}

bool search_drill(Search *search, Point *point, GError **error)
{
    const bool due = search->drills && !point->drilled && point != search_point(search, 0);
    point->drilled = true;
    if (due && !drills_run(search->drills, point->trial->candidate->settings, false, &point->drills, error)) {
        return false;
    }
    point->trial->flaw = point->trial->flaw.kind != FLAW_NONE ? point->trial->flaw : point->drills.flaw;
    return true;
}

static bool drill_leaders(Search *search, GError **error)
{
    for (Point *leader;
         (leader = search_leader(search, true)) && search_fits(search, leader) && !leader->drilled;) {
        if (!search_drill(search, leader, error)) {
            return false;
        }
    }
    return true;
}

bool search_relax(Search *search)
{
    const Point *leader = search_leader(search, false);
    bool helps = false;
    for (size_t i = 0; leader && !search_fits(search, leader) && i < search->ran; i++) {
        const Point *point = search_point(search, i);
        helps |=
            !point->barred && point->trial->verdict.meets && point->trial->flaw.kind == FLAW_SCALE_EVENTS;
    }
    if (helps) {
        search->rules.events_may_rise = true;
        find_flaws(search);
    }
    return helps;
}

bool search_complete(Search *search, const Point *point, GError **error)
{
    return !trial_is_stopped(point->trial) || run_until(search, &point->trial, 1, 0, error);
}

/* A stopped point leads only while all that ran to their end miss by more than it was stopped at. It may then
 * be the nearest miss, so it and its peers run again with a higher cutoff: iterative deepening. */
static bool deepen(Search *search, GError **error)
{
    for (const Point *leader; (leader = search_leader(search, true)) && trial_is_stopped(leader->trial);) {
        const double ratio = leader->trial->verdict.strain;
        g_autoptr(GPtrArray) trials = g_ptr_array_new();
        for (size_t i = 0; i < search->ran; i++) {
            const Point *point = search_point(search, i);
            if (!point->barred && trial_is_stopped(point->trial) && point->trial->verdict.strain == ratio) {
                g_ptr_array_add(trials, point->trial);
            }
        }
        if (!run_until(search, (Trial *const *)trials->pdata, trials->len, ratio * ratio, error)) {
            return false;
        }
    }
    return true;
}

bool search_run_proposed(Search *search, GError **error)
{
    Progress *progress = search->pass.progress;
    if (progress) {
        progress->show(progress, search->ran, MAX(search->expected, search->points->len + 1));
    }
    if (search->ran == 0) { /* the others are judged against the baseline while they run */
        search->ran = 1;
        if (!run_until(search, &search_point(search, 0)->trial, 1, 0, error)) {
            return false;
        }
    }
    /* Until there is a choice, the only leader is today's settings, which may be far off. */
    const Point *leader = search->ran > 1 ? search_leader(search, true) : NULL;
    const double ratio = GOAL_CLEAR_MISS * fmax(leader ? leader->trial->verdict.strain : 1, 1);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (; search->ran < search->points->len; search->ran++) {
        g_ptr_array_add(trials, search_point(search, search->ran)->trial);
    }
    return run_until(search, (Trial *const *)trials->pdata, trials->len, ratio, error) &&
           deepen(search, error) && drill_leaders(search, error);
}

bool search_fits(const Search *search, const Point *point)
{
    return trial_passes(point->trial) && point->trial->verdict.strain <= search->most_strain;
}

bool search_prefers(const Search *search, const Point *a, const Point *b)
{
    if (search_fits(search, a) != search_fits(search, b)) {
        return search_fits(search, a);
    }
    if (search_fits(search, a) && a->trial->cost != b->trial->cost) {
        return a->trial->cost < b->trial->cost;
    }
    return trial_strain(a->trial) < trial_strain(b->trial);
}

bool search_is_inside(const Search *search, const Point *point)
{
    for (size_t i = 0; i < search->axes->len; i++) {
        if (point->at[i] == AXIS_KEEP) {
            return false;
        }
    }
    return true;
}

Point *search_leader(const Search *search, bool inside)
{
    Point *best = NULL;
    for (size_t i = 0; i < search->ran; i++) {
        Point *point = search_point(search, i);
        if (!point->barred && (!inside || search_is_inside(search, point)) &&
            (!best || search_prefers(search, point, best))) {
            best = point;
        }
    }
    return best;
}
