#include "sim/input/trace/request_counts.h"

#include "sim/spec/limits.h"

enum {
    PAGE_S = 64
};

typedef struct {
    double from_s;
    int line; /* of the first row that fell into it */
    double requests[PAGE_S];
} Page;

static int compare_times(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

RequestCounts request_counts_new(void)
{
    return (RequestCounts){.pages = g_tree_new_full(compare_times, NULL, NULL, g_free),
                           .first_s = INFINITY,
                           .last_s = -INFINITY};
}

void request_counts_clear(RequestCounts *counts)
{
    g_tree_unref(counts->pages);
}

bool request_counts_add(RequestCounts *counts, double at_s, double requests, Origin origin, GError **error)
{
    const double second_s = floor(at_s), from_s = floor(second_s / PAGE_S) * PAGE_S;
    counts->first_s = fmin(counts->first_s, second_s);
    counts->last_s = fmax(counts->last_s, second_s);
    if (counts->last_s - counts->first_s >= LIMIT_TRACE_VALUES) {
        origin_fail(error, origin, "the time is over %d million seconds from that of another row",
                    LIMIT_TRACE_VALUES / 1000000);
        return false;
    }
    Page *page = g_tree_lookup(counts->pages, &from_s);
    if (!page) {
        page = g_memdup2(&(Page){.from_s = from_s, .line = origin.line}, sizeof *page);
        g_tree_insert(counts->pages, &page->from_s, page);
    }
    page->requests[(size_t)(second_s - from_s)] += requests;
    counts->total += requests;
    counts->rows++;
    return true;
}

static bool check_gaps(const RequestCounts *counts, const char *file, GError **error)
{
    const Page *before = NULL;
    for (GTreeNode *node = g_tree_node_first(counts->pages); node; node = g_tree_node_next(node)) {
        const Page *page = g_tree_node_value(node);
        if (before && page->from_s - before->from_s > STRAY_GAP_S) {
            origin_fail(
                error, (Origin){file, page->line},
                "the time is over %.0f hours after that on line %d, with no request between; expected "
                "one test, or --load-gaps zero",
                STRAY_GAP_S / time_to_s(HOUR_MS), before->line);
            return false;
        }
        before = page;
    }
    return true;
}

bool request_counts_finish(const RequestCounts *counts, const char *name, const TraceOptions *options,
                           SeriesSet *set, GError **error)
{
    const Origin origin = {g_intern_string(options->path), 0};
    if (options->bare_unit || options->values == TRACE_COUNTER) {
        origin_fail(error, origin, "it has a row for each request, so it gives the load, and not %s",
                    options->bare_unit ? options->bare_unit : "a running total; leave out --load-values");
        return false;
    }
    if (counts->last_s <= counts->first_s) {
        origin_fail(error, origin, "its requests span less than two seconds, expected a longer recording");
        return false;
    }
    if (options->gaps == TRACE_GAPS_UNSAID && !check_gaps(counts, origin.file, error)) {
        return false;
    }
    GArray *samples = series_set_add(set, name);
    bool has_seconds = false;
    for (GTreeNode *node = g_tree_node_first(counts->pages); node; node = g_tree_node_next(node)) {
        const Page *page = g_tree_node_value(node);
        while (counts->first_s + samples->len <= fmin(page->from_s + PAGE_S - 1, counts->last_s)) {
            Sample sample = {counts->first_s + samples->len, 0, page->line};
            sample.value =
                sample.at_s < page->from_s ? 0 : page->requests[(size_t)(sample.at_s - page->from_s)];
            has_seconds |= sample.value > 0 && fmod(sample.at_s, 60) != 0;
            g_array_append_val(samples, sample);
        }
    }
    if (!has_seconds && counts->rows > 60) {
        origin_fail(
            error, origin,
            "every time is a whole minute, as when a spreadsheet has rounded them; expected times with "
            "seconds");
        return false;
    }
    set->values = TRACE_COUNT;
    return true;
}
