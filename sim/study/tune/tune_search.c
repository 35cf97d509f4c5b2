#include "sim/study/tune/tune_search.h"

#include "sim/study/tune/tune_choice.h"

enum {
    WHOLE_SPACE = 60, /* so few combinations are all tried */
    TRIALS_PER_AXIS = 22,
    MOST_TRIALS = 600,
    SAMPLES = 16,
    ROOT_STEPS = 30, /* of the fixed-point iteration for the samples' ratio */
    SCANS = 3,
    RETREAT_TRIALS = 16,
    NEAR_STEPS = 3, /* a scan takes every value this near, and ever fewer beyond */
    QUICK_TRIALS = 40,
    QUICK_SAMPLES = 4,
    TARGET_STEPS = 3, /* of 5 points each, which about make up for one step of a request */
};

static void propose_both_ways(Search *search, const Point *from, size_t axis, int steps)
{
    const int here = from->at[axis];
    search_propose_step(search, from, axis, MAX(here - steps, 0));
    search_propose_step(search, from, axis, MIN(here + steps, search_axis_length(search, axis) - 1));
}

/* A lower request under a higher target keeps the same pods for less, which neither move shows alone. */
static void propose_with_target(Search *search, const Point *from, size_t axis, int steps)
{
    size_t target = 0;
    for (int way = -1; way <= 1 && axes_find_target(search->axes, axis, &target); way += 2) {
        g_autofree int *at = g_memdup2(from->at, search->axes->len * sizeof *at);
        at[axis] = CLAMP(at[axis] + way * steps, 0, search_axis_length(search, axis) - 1);
        at[target] =
            CLAMP(at[target] - way * steps * TARGET_STEPS, 0, search_axis_length(search, target) - 1);
        search_propose(search, at);
    }
}

/* Today's settings, but for those that have only one value to take. */
static void propose_start(Search *search)
{
    g_autofree int *at = g_new(int, search->axes->len);
    for (size_t i = 0; i < search->axes->len; i++) {
        at[i] = search_axis_length(search, i) == 1 ? 0 : search_axis(search, i)->today;
        if (at[i] == AXIS_KEEP) {
            return;
        }
    }
    search_propose(search, at);
}

static void propose_all(Search *search, size_t count)
{
    g_autofree int *at = g_new(int, search->axes->len);
    for (size_t n = 0; n < count; n++) {
        size_t rest = n;
        for (size_t i = 0; i < search->axes->len; i++) {
            at[i] = (int)(rest % (size_t)search_axis_length(search, i));
            rest /= (size_t)search_axis_length(search, i);
        }
        search_propose(search, at);
    }
}

/* Roberts' additive sequence, which spreads evenly in any number of dimensions. */
static void propose_samples(Search *search, size_t count)
{
    double root = 2;
    for (int i = 0; i < ROOT_STEPS; i++) {
        root = pow(1 + root, 1.0 / (search->axes->len + 1));
    }
    g_autofree int *at = g_new(int, search->axes->len);
    for (size_t n = 0; n < count; n++) {
        for (size_t i = 0; i < search->axes->len; i++) {
            at[i] =
                (int)(fmod(0.5 + (double)n / pow(root, (double)i + 1), 1) * search_axis_length(search, i));
        }
        search_propose(search, at);
    }
}

static bool scan(Search *search, size_t budget, GError **error)
{
    const Point *before = NULL;
    for (int pass = 0; pass < SCANS && before != search_leader(search, true); pass++) {
        before = search_leader(search, true);
        for (size_t axis = 0; axis < search->axes->len && search->ran < budget; axis++) {
            const Point *from = search_leader(search, true);
            for (int steps = 1; steps < 2 * search_axis_length(search, axis);
                 steps += steps < NEAR_STEPS ? 1 : steps) {
                propose_both_ways(search, from, axis, steps);
                if (steps < NEAR_STEPS) {
                    propose_with_target(search, from, axis, steps);
                }
            }
            if (!search_run_proposed(search, error)) {
                return false;
            }
        }
    }
    return true;
}

/* A setting that changes nothing makes twins, and the neighbours of one are those of the other. */
static bool has_explored_twin(const Search *search, const Point *point)
{
    for (size_t i = 0; i < search->ran; i++) {
        const Point *other = search_point(search, i);
        if (other->explored && other->trial->cost == point->trial->cost &&
            trial_strain(other->trial) == trial_strain(point->trial)) {
            return true;
        }
    }
    return false;
}

/* Lower is better: the cost, as it might be once the point is moved to the edge. */
static double promise(const Search *search, const Point *point)
{
    const double over = trial_strain(point->trial) / search->most_strain;
    return point->trial->cost * (over > 1 ? sqrt(over) : pow(fmax(over, 0.5), 0.25));
}

static Point *next_to_explore(const Search *search, bool fitting)
{
    Point *best = search_leader(search, true);
    if (!best || !best->explored) {
        return best;
    }
    Point *next = NULL;
    for (size_t i = 0; i < search->ran; i++) {
        Point *point = search_point(search, i);
        if (point->explored || !search_is_inside(search, point) || has_explored_twin(search, point)) {
            continue;
        }
        if (!search_fits(search, best)) {
            next = !next || search_prefers(search, point, next) ? point : next;
        } else if (search_fits(search, point) == fitting &&
                   (fitting || point->trial->cost < best->trial->cost)) {
            next = !next || promise(search, point) < promise(search, next) ? point : next;
        }
    }
    return next;
}

static bool explore(Search *search, size_t budget, GError **error)
{
    for (bool fitting = false; search->ran < budget; fitting = !fitting) {
        Point *from = next_to_explore(search, fitting);
        from = from ? from : next_to_explore(search, !fitting);
        if (!from) {
            break;
        }
        from->explored = true;
        for (size_t axis = 0; axis < search->axes->len; axis++) {
            propose_both_ways(search, from, axis, 1);
            propose_with_target(search, from, axis, 1);
        }
        if (!search_run_proposed(search, error)) {
            return false;
        }
    }
    return true;
}

bool search_take_back(Search *search, const Point *point, GError **error)
{
    for (size_t axis = 0; axis < search->axes->len; axis++) {
        search_propose_step(search, point, axis, search_axis(search, axis)->today);
    }
    return search_run_proposed(search, error);
}

/* Takes back settings, and drills, for as long as either changes the choice. */
static bool simplify(Search *search, GError **error)
{
    const Point *before = NULL;
    for (Point *choice; (choice = search_choice(search)) && choice != before; before = choice) {
        const bool fits = search_fits(search, choice);
        if (fits && !search_drill(search, choice, error)) {
            return false;
        }
        if (fits == search_fits(search, choice) && !search_take_back(search, choice, error)) {
            return false;
        }
    }
    return true;
}

/* Comes to a choice, with more scale events only if the goal needs them. */
static bool settle(Search *search, GError **error)
{
    if (!simplify(search, error)) {
        return false;
    }
    return !search_relax(search) ||
           (search_run_proposed(search, error) && explore(search, search->ran + RETREAT_TRIALS, error) &&
            simplify(search, error));
}

bool search_run(Search *search, GError **error)
{
    double size = 1;
    for (size_t i = 0; i < search->axes->len; i++) {
        size *= search_axis_length(search, i);
    }
    if (size <= WHOLE_SPACE) {
        propose_all(search, (size_t)size);
        return search_run_proposed(search, error) && settle(search, error);
    }
    const double most = MIN(WHOLE_SPACE + TRIALS_PER_AXIS * search->axes->len, MOST_TRIALS);
    const size_t budget = search->quick ? QUICK_TRIALS : (size_t)fmax(WHOLE_SPACE, fmin(size / 6, most));
    search->expected = budget + budget / 4; /* the finals take their share of the time */
    const size_t samples = search->quick ? QUICK_SAMPLES : SAMPLES;
    propose_start(search);
    propose_samples(search, samples);
    if (search->points->len < samples / 2) {
        propose_samples(search, budget / 2); /* most combinations are refused */
    }
    return search_run_proposed(search, error) &&
           scan(search, search->quick ? budget : budget * 2 / 3, error) && explore(search, budget, error) &&
           settle(search, error);
}

bool search_retreat(Search *search, Point *point, const Trial *fresh, GError **error)
{
    point->barred = true;
    rules_tighten(&search->rules, fresh->flaw, search_point(search, 0)->trial->runs, point->trial->runs);
    const double strain = fresh->verdict.strain;
    const double tighter = point->trial->verdict.strain / CLAMP(strain, 1.01, 1.1);
    search->most_strain = strain > 1 ? fmin(search->most_strain, tighter) : search->most_strain;
    const size_t budget = search->ran + (search->quick ? 0 : RETREAT_TRIALS);
    return search_run_proposed(search, error) && explore(search, budget, error) && settle(search, error);
}
