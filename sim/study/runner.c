#include "sim/study/runner.h"

typedef struct {
    RunnerJob job;
    void *context;
    Progress *progress;
    size_t count;
    GMutex lock; /* guards the rest */
    size_t next;
    size_t done;
    size_t end; /* the count, or the lowest index that has failed */
    GError *error;
} Runner;

/* Indexes are handed out in order, so every job before one that fails has started, and will finish. */
static bool take_index(Runner *runner, size_t *index)
{
    g_mutex_lock(&runner->lock);
    const bool taken =
        runner->next < runner->end && !(runner->progress && runner->progress->interrupted(runner->progress));
    *index = runner->next;
    runner->next += taken;
    g_mutex_unlock(&runner->lock);
    return taken;
}

static void count_done(Runner *runner)
{
    g_mutex_lock(&runner->lock);
    runner->done++;
    if (runner->progress && runner->done < runner->count) {
        runner->progress->show(runner->progress, runner->done, runner->count);
    }
    g_mutex_unlock(&runner->lock);
}

static void keep_if_first(Runner *runner, size_t index, const GError *error)
{
    g_mutex_lock(&runner->lock);
    if (index < runner->end) {
        runner->end = index;
        g_clear_error(&runner->error);
        runner->error = g_error_copy(error);
    }
    g_mutex_unlock(&runner->lock);
}

static void *work(void *data)
{
    Runner *runner = data;
    size_t index;
    while (take_index(runner, &index)) {
        g_autoptr(GError) error = NULL;
        if (!runner->job(runner->context, index, &error)) {
            g_assert(error);
            keep_if_first(runner, index, error);
        }
        count_done(runner);
    }
    return NULL;
}

bool runner_run(size_t count, int threads, RunnerJob job, void *context, GError **error)
{
    return runner_run_watched(count, threads, job, context, NULL, error);
}

bool runner_run_watched(size_t count, int threads, RunnerJob job, void *context, Progress *progress,
                        GError **error)
{
    Runner runner = {.job = job, .context = context, .progress = progress, .count = count, .end = count};
    g_mutex_init(&runner.lock);
    const size_t wanted = MIN(count, threads > 0 ? (size_t)threads : g_get_num_processors());
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (size_t i = 1; i < wanted; i++) {
        GThread *thread = g_thread_try_new("runner", work, &runner, NULL);
        if (!thread) {
            break; /* the threads that there are do all the jobs */
        }
        g_ptr_array_add(others, thread);
    }
    work(&runner);
    for (size_t i = 0; i < others->len; i++) {
        g_thread_join(others->pdata[i]);
    }
    g_mutex_clear(&runner.lock);
    if (progress) {
        progress->show(progress, count, count);
    }
    if (runner.error) {
        g_propagate_error(error, runner.error);
        return false;
    }
    return true;
}
