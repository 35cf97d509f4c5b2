#include "sim/study/tune/tune_search.h"

enum {
    WHOLE_SPACE = 60, /* so few combinations are all tried */
    TRIALS_PER_AXIS = 22,
    MOST_TRIALS = 600,
    SAMPLES = 16,
    SCANS = 3,
    RETREAT_TRIALS = 16,
    NEAR_STEPS = 3, /* a scan takes every value this near, and ever fewer beyond */
};

/* Figures this close are equal; up to the noisy bound, they are if the seeds cannot tell them apart. */
#define SAME_COST 0.005
#define NOISY_COST 0.02
#define SAME_EVENTS 0.1
#define NOISY_EVENTS 0.3
#define SAME_STRAIN 0.01

static const Axis *axis_at(const Search *search, size_t index)
{
    return search->axes->pdata[index];
}

static int length_of(const Search *search, size_t axis)
{
    return (int)value_count(axis_at(search, axis)->values);
}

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

Search *search_new(const Inputs *inputs, const GPtrArray *axes, Trial *baseline, const TrialPlan *plan)
{
    Search *search = g_new(Search, 1);
    *search = (Search){
        .inputs = inputs,
        .axes = axes,
        .plan = *plan,
        .most_strain = 1,
        .points = g_ptr_array_new_with_free_func(point_free),
        .seen = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    g_autofree int *at = g_new(int, axes->len);
    for (size_t i = 0; i < axes->len; i++) {
        at[i] = axis_at(search, i)->today;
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

/* Queues a combination, unless it is known. One that leaves a range is measured and never chosen. */
static void propose(Search *search, const int *at)
{
    g_autoptr(GBytes) key = key_of(search, at);
    if (g_hash_table_contains(search->seen, key)) {
        return;
    }
    g_autoptr(Value) settings = value_new_map((Origin){g_intern_static_string("tune"), 0});
    bool outside = false;
    for (size_t i = 0; i < search->axes->len; i++) {
        const Axis *axis = axis_at(search, i);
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

static void propose_step(Search *search, const Point *from, size_t axis, int index)
{
    g_autofree int *at = copy_at(search, from->at);
    at[axis] = index;
    propose(search, at);
}

static void propose_both_ways(Search *search, const Point *from, size_t axis, int steps)
{
    const int here = from->at[axis];
    propose_step(search, from, axis, MAX(here - steps, 0));
    propose_step(search, from, axis, MIN(here + steps, length_of(search, axis) - 1));
}

static bool run_proposed(Search *search, GError **error)
{
    if (search->progress) {
        search->progress->show(search->progress, search->ran, MAX(search->expected, search->points->len + 1));
    }
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (; search->ran < search->points->len; search->ran++) {
        g_ptr_array_add(trials, search_point(search, search->ran)->trial);
    }
    return trials_run((Trial *const *)trials->pdata, trials->len, search_point(search, 0)->trial,
                      &search->plan, 0, error);
}

static bool fits(const Search *search, const Point *point)
{
    return point->trial->verdict.meets && point->trial->verdict.strain <= search->most_strain;
}

static bool is_better(const Search *search, const Point *a, const Point *b)
{
    if (fits(search, a) != fits(search, b)) {
        return fits(search, a);
    }
    if (fits(search, a) && a->trial->cost != b->trial->cost) {
        return a->trial->cost < b->trial->cost;
    }
    return a->trial->verdict.strain < b->trial->verdict.strain;
}

/* Only the baseline can lie outside the ranges without being barred. */
static bool is_inside(const Search *search, const Point *point)
{
    for (size_t i = 0; i < search->axes->len; i++) {
        if (point->at[i] == AXIS_KEEP) {
            return false;
        }
    }
    return true;
}

static Point *leader(const Search *search, bool inside)
{
    Point *best = NULL;
    for (size_t i = 0; i < search->ran; i++) {
        Point *point = search_point(search, i);
        if (!point->barred && (!inside || is_inside(search, point)) &&
            (!best || is_better(search, point, best))) {
            best = point;
        }
    }
    return best;
}

static void propose_all(Search *search, size_t count)
{
    g_autofree int *at = g_new(int, search->axes->len);
    for (size_t n = 0; n < count; n++) {
        size_t rest = n;
        for (size_t i = 0; i < search->axes->len; i++) {
            at[i] = (int)(rest % (size_t)length_of(search, i));
            rest /= (size_t)length_of(search, i);
        }
        propose(search, at);
    }
}

/* Roberts' additive sequence, which spreads evenly in any number of dimensions. */
static void propose_samples(Search *search, size_t count)
{
    double root = 2;
    for (int i = 0; i < 30; i++) {
        root = pow(1 + root, 1.0 / (search->axes->len + 1));
    }
    g_autofree int *at = g_new(int, search->axes->len);
    for (size_t n = 0; n < count; n++) {
        for (size_t i = 0; i < search->axes->len; i++) {
            at[i] = (int)(fmod(0.5 + (double)n / pow(root, (double)i + 1), 1) * length_of(search, i));
        }
        propose(search, at);
    }
}

static bool scan(Search *search, size_t budget, GError **error)
{
    const Point *before = NULL;
    for (int pass = 0; pass < SCANS && before != leader(search, true); pass++) {
        before = leader(search, true);
        for (size_t axis = 0; axis < search->axes->len && search->ran < budget; axis++) {
            const Point *from = leader(search, true);
            for (int steps = 1; steps < 2 * length_of(search, axis);
                 steps += steps < NEAR_STEPS ? 1 : steps) {
                propose_both_ways(search, from, axis, steps);
            }
            if (!run_proposed(search, error)) {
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
            other->trial->verdict.strain == point->trial->verdict.strain) {
            return true;
        }
    }
    return false;
}

/* Lower is better: the cost, as it might be once the point is moved to the edge. */
static double promise(const Search *search, const Point *point)
{
    const double over = point->trial->verdict.strain / search->most_strain;
    return point->trial->cost * (over > 1 ? sqrt(over) : pow(fmax(over, 0.5), 0.25));
}

static Point *next_to_explore(const Search *search, bool fitting)
{
    Point *best = leader(search, true);
    if (!best || !best->explored) {
        return best;
    }
    Point *next = NULL;
    for (size_t i = 0; i < search->ran; i++) {
        Point *point = search_point(search, i);
        if (point->explored || !is_inside(search, point) || has_explored_twin(search, point)) {
            continue;
        }
        if (!fits(search, best)) {
            next = !next || is_better(search, point, next) ? point : next;
        } else if (fits(search, point) == fitting && (fitting || point->trial->cost < best->trial->cost)) {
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
        }
        if (!run_proposed(search, error)) {
            return false;
        }
    }
    return true;
}

bool search_take_back(Search *search, const Point *point, GError **error)
{
    for (size_t axis = 0; axis < search->axes->len; axis++) {
        propose_step(search, point, axis, axis_at(search, axis)->today);
    }
    return run_proposed(search, error);
}

Point *search_without(const Search *search, const Point *point, size_t axis)
{
    g_autofree int *at = copy_at(search, point->at);
    at[axis] = axis_at(search, axis)->today;
    g_autoptr(GBytes) key = key_of(search, at);
    return g_hash_table_lookup(search->seen, key);
}

/* Takes back settings for as long as that changes the choice. */
static bool simplify(Search *search, GError **error)
{
    const Point *before = NULL;
    for (const Point *choice; (choice = search_choice(search)) && choice != before; before = choice) {
        if (!search_take_back(search, choice, error)) {
            return false;
        }
    }
    return true;
}

bool search_run(Search *search, GError **error)
{
    double size = 1;
    for (size_t i = 0; i < search->axes->len; i++) {
        size *= length_of(search, i);
    }
    if (size <= WHOLE_SPACE) {
        propose_all(search, (size_t)size);
        return run_proposed(search, error) && simplify(search, error);
    }
    const double most = MIN(WHOLE_SPACE + TRIALS_PER_AXIS * search->axes->len, MOST_TRIALS);
    const size_t budget = (size_t)fmax(WHOLE_SPACE, fmin(size / 6, most));
    search->expected = budget + budget / 4; /* the finals take their share of the time */
    propose_samples(search, SAMPLES);
    if (search->points->len < SAMPLES / 2) {
        propose_samples(search, budget / 2); /* most combinations are refused */
    }
    return run_proposed(search, error) && scan(search, budget * 2 / 3, error) &&
           explore(search, budget, error) && simplify(search, error);
}

bool search_retreat(Search *search, Point *point, double strain, GError **error)
{
    point->barred = true;
    const double tighter = point->trial->verdict.strain / CLAMP(strain, 1.01, 1.1);
    search->most_strain = fmin(search->most_strain, tighter);
    return explore(search, search->ran + RETREAT_TRIALS, error) && simplify(search, error);
}

static bool is_noise(const Trial *a, const Trial *b, FigureKind kind)
{
    const Candidate *first = a->candidate;
    return figures_difference(first->by_seed, b->candidate->by_seed, first->seeds, kind).change ==
           CHANGE_NOISE;
}

static bool is_equal(const Search *search, const Point *best, const Point *point)
{
    const Trial *a = best->trial, *b = point->trial;
    if (point->barred) {
        return false;
    }
    if (!fits(search, best)) {
        return b->verdict.meets >= a->verdict.meets &&
               b->verdict.strain <= a->verdict.strain * (1 + SAME_STRAIN);
    }
    if (!fits(search, point) || b->cost > a->cost * (1 + NOISY_COST)) {
        return false;
    }
    return b->cost <= a->cost * (1 + SAME_COST) || is_noise(a, b, FIGURE_COST);
}

/* One for each setting, and a fraction for how far it moves. */
static double size_of_change(const Search *search, const Point *point)
{
    double size = 0;
    for (size_t i = 0; i < search->axes->len; i++) {
        const int today = axis_at(search, i)->today;
        if (point->at[i] != today) {
            const double far =
                today == AXIS_KEEP ? 0 : fabs((double)(point->at[i] - today)) / length_of(search, i);
            size += 1 + far / search->axes->len;
        }
    }
    return size;
}

/* Among those that meet the goal equally the fewest scale events count first; among equal misses, the cost.
 */
static double second_figure(const Search *search, const Point *point, const Point *best)
{
    return fits(search, best) ? point->trial->scale_events : point->trial->cost;
}

static bool is_as_good(const Search *search, const Point *point, const Point *least, const Point *best)
{
    const double figure = second_figure(search, point, best), lowest = second_figure(search, least, best);
    if (!fits(search, best)) {
        return figure <= lowest * (1 + NOISY_COST);
    }
    const bool noise = is_noise(least->trial, point->trial, FIGURE_SCALE_EVENTS);
    return figure <= lowest * (1 + (noise ? NOISY_EVENTS : SAME_EVENTS)) + 0.5;
}

static bool differ_by_noise(const Candidate *a, const Candidate *b)
{
    static const FigureKind KINDS[] = {FIGURE_COST, FIGURE_P95, FIGURE_SCALE_EVENTS};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        const Difference difference = figures_difference(a->by_seed, b->by_seed, a->seeds, KINDS[i]);
        if (!isnan(difference.mean) && difference.change != CHANGE_NONE &&
            difference.change != CHANGE_NOISE) {
            return false;
        }
    }
    return true;
}

/* Takes back each setting that the goal does not need and whose effect the seeds cannot show. Few seeds
 * cannot show even a large saving, so it must also be small. */
static Point *without_noise(const Search *search, Point *point)
{
    for (size_t axis = 0; axis < search->axes->len; axis++) {
        Point *without = search_without(search, point, axis);
        if (without && without != point && !without->barred && fits(search, without) &&
            without->trial->cost <= point->trial->cost * (1 + NOISY_COST) &&
            differ_by_noise(point->trial->candidate, without->trial->candidate)) {
            return without_noise(search, without);
        }
    }
    return point;
}

Point *search_choice(const Search *search)
{
    const Point *best = leader(search, false), *least = best;
    g_autoptr(GPtrArray) equals = g_ptr_array_new();
    for (size_t i = 0; best && i < search->ran; i++) {
        Point *point = search_point(search, i);
        if (is_equal(search, best, point)) {
            g_ptr_array_add(equals, point);
            least = second_figure(search, point, best) < second_figure(search, least, best) ? point : least;
        }
    }
    Point *choice = NULL;
    for (size_t i = 0; i < equals->len; i++) {
        Point *point = equals->pdata[i];
        const double smaller = choice ? size_of_change(search, choice) - size_of_change(search, point) : 1;
        if (is_as_good(search, point, least, best) &&
            (!choice || smaller > 0 || (smaller == 0 && is_better(search, point, choice)))) {
            choice = point;
        }
    }
    return choice ? without_noise(search, choice) : NULL;
}
