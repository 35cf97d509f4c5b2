#include "sim/study/tune/tune_choice.h"

/* Figures this close are equal; up to the noisy bound, they are if the seeds cannot tell them apart. */
#define SAME_COST 0.005
#define NOISY_COST 0.02
#define SAME_EVENTS 0.1
#define NOISY_EVENTS 0.3
#define SAME_STRAIN 0.01

static bool is_noise(const Trial *a, const Trial *b, StatKind kind)
{
    const Candidate *first = a->candidate;
    return stats_difference(first->by_seed, b->candidate->by_seed, first->seeds, kind).change == CHANGE_NOISE;
}

static bool is_equal(const Search *search, const Point *best, const Point *point)
{
    const Trial *a = best->trial, *b = point->trial;
    if (point->barred || trial_is_stopped(b)) {
        return false;
    }
    if (!search_fits(search, best)) {
        return trial_passes(b) >= trial_passes(a) && trial_strain(b) <= trial_strain(a) * (1 + SAME_STRAIN);
    }
    if (!search_fits(search, point) || b->cost > a->cost * (1 + NOISY_COST)) {
        return false;
    }
    return b->cost <= a->cost * (1 + SAME_COST) || is_noise(a, b, STAT_COST);
}

/* One for each setting, and a fraction for how far it moves. */
static double size_of_change(const Search *search, const Point *point)
{
    double size = 0;
    for (size_t i = 0; i < search->axes->len; i++) {
        const int today = search_axis(search, i)->today;
        if (point->at[i] != today) {
            const double far =
                today == AXIS_KEEP ? 0 : fabs((double)(point->at[i] - today)) / search_axis_length(search, i);
            size += 1 + far / search->axes->len;
        }
    }
    return size;
}

/* Among those that meet the goal equally the fewest scale events count first; among equal misses, the cost.
 */
static double second_stat(const Search *search, const Point *point, const Point *best)
{
    return search_fits(search, best) ? point->trial->scale_events : point->trial->cost;
}

static bool is_as_good(const Search *search, const Point *point, const Point *least, const Point *best)
{
    const double stat = second_stat(search, point, best), lowest = second_stat(search, least, best);
    if (!search_fits(search, best)) {
        return stat <= lowest * (1 + NOISY_COST);
    }
    const bool noise = is_noise(least->trial, point->trial, STAT_SCALE_EVENTS);
    return stat <= lowest * (1 + (noise ? NOISY_EVENTS : SAME_EVENTS)) + 0.5;
}

static bool differ_by_noise(const Candidate *a, const Candidate *b)
{
    static const StatKind KINDS[] = {STAT_COST, STAT_P95, STAT_SCALE_EVENTS};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        const Difference difference = stats_difference(a->by_seed, b->by_seed, a->seeds, KINDS[i]);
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
        if (without && without != point && !without->barred && search_fits(search, without) &&
            without->trial->cost <= point->trial->cost * (1 + NOISY_COST) &&
            differ_by_noise(point->trial->candidate, without->trial->candidate)) {
            return without_noise(search, without);
        }
    }
    return point;
}

Point *search_choice(const Search *search)
{
    const Point *best = search_leader(search, false), *least = best;
    if (!best) {
        return NULL;
    }
    g_autoptr(GPtrArray) equals = g_ptr_array_new();
    for (size_t i = 0; i < search->ran; i++) {
        Point *point = search_point(search, i);
        if (is_equal(search, best, point)) {
            g_ptr_array_add(equals, point);
            least = second_stat(search, point, best) < second_stat(search, least, best) ? point : least;
        }
    }
    Point *choice = NULL;
    for (size_t i = 0; i < equals->len; i++) {
        Point *point = equals->pdata[i];
        const double smaller = choice ? size_of_change(search, choice) - size_of_change(search, point) : 1;
        if (is_as_good(search, point, least, best) &&
            (!choice || smaller > 0 || (smaller == 0 && search_prefers(search, point, choice)))) {
            choice = point;
        }
    }
    return choice ? without_noise(search, choice) : NULL;
}
