/* Jobs on several threads. What is expected is the promise of runner.h, on any number of them. */
#include "sim/study/runner.h"

#include <criterion/criterion.h>
#include <stdatomic.h>

#include "sim/spec/error.h"

enum {
    JOBS = 500
};

typedef struct {
    int calls[JOBS];
    size_t fail_from;
    bool waits; /* the first job to fail does so only after a later one */
    atomic_bool later_failed;
} PodStats;

static bool count_call(void *context, size_t index, GError **error)
{
    PodStats *stats = context;
    stats->calls[index]++;
    if (index < stats->fail_from) {
        return true;
    }
    if (index > stats->fail_from) {
        stats->later_failed = true;
    }
    while (stats->waits && !stats->later_failed) {
        g_thread_yield();
    }
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "job %zu", index);
    return false;
}

Test(runner, every_job_runs_once_on_any_number_of_threads)
{
    for (int threads = 0; threads <= 8; threads++) {
        PodStats stats = {.fail_from = JOBS};
        cr_assert(runner_run(JOBS, threads, count_call, &stats, NULL));
        for (size_t i = 0; i < JOBS; i++) {
            cr_assert_eq(stats.calls[i], 1);
        }
    }
}

Test(runner, the_error_is_that_of_the_first_job_to_fail_and_the_rest_are_left)
{
    for (int threads = 1; threads <= 8; threads++) {
        PodStats stats = {.fail_from = 100, .waits = threads > 1};
        g_autoptr(GError) error = NULL;
        cr_assert_not(runner_run(JOBS, threads, count_call, &stats, &error));
        cr_assert_str_eq(error->message, "job 100");
        cr_assert_eq(stats.calls[100 + threads], 0);
    }
}
