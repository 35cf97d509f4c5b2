#include "sim/input/lua/watchdog.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "sim/spec/limits.h"

enum {
    LOOK_EVERY_US = 100000,
    GRACE_S = 1,
    STATUS_BAD_INPUT = 2,
};

struct Watchdog {
    const char *name;
    GThread *thread;
    GMutex lock;
    GCond changed;
    bool closing;
    atomic_uint_fast64_t crossings; /* odd during a call */
    _Atomic clockid_t clock;        /* of the calling thread */
    atomic_bool overdue;
};

static double cpu_s(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static _Noreturn void end_process(const Watchdog *watchdog)
{
    fprintf(stderr,
            "%s%s: the script is over the limit of %d s in one call, inside a library function; does a "
            "pattern backtrack?\n",
            isatty(STDERR_FILENO) ? "\r\033[K" : "", /* over a progress bar */
            watchdog->name, LIMIT_SCRIPT_CALL_S);
    _exit(STATUS_BAD_INPUT);
}

static void *watch(void *data)
{
    Watchdog *watchdog = data;
    uint_fast64_t watched = 0;
    double since_s = 0;
    g_mutex_lock(&watchdog->lock);
    while (!watchdog->closing) {
        g_cond_wait_until(&watchdog->changed, &watchdog->lock, g_get_monotonic_time() + LOOK_EVERY_US);
        const uint_fast64_t crossings = atomic_load(&watchdog->crossings);
        if (crossings % 2 == 0) {
            continue;
        }
        const double now_s = cpu_s(atomic_load(&watchdog->clock));
        if (crossings != watched) {
            watched = crossings;
            since_s = now_s;
        } else if (now_s - since_s > LIMIT_SCRIPT_CALL_S + GRACE_S) {
            end_process(watchdog);
        } else if (now_s - since_s > LIMIT_SCRIPT_CALL_S) {
            atomic_store(&watchdog->overdue, true);
        }
    }
    g_mutex_unlock(&watchdog->lock);
    return NULL;
}

Watchdog *watchdog_new(const char *name)
{
    Watchdog *watchdog = g_new0(Watchdog, 1);
    watchdog->name = name;
    g_mutex_init(&watchdog->lock);
    g_cond_init(&watchdog->changed);
    watchdog->thread = g_thread_new("watchdog", watch, watchdog);
    return watchdog;
}

void watchdog_free(Watchdog *watchdog)
{
    g_mutex_lock(&watchdog->lock);
    watchdog->closing = true;
    g_cond_signal(&watchdog->changed);
    g_mutex_unlock(&watchdog->lock);
    g_thread_join(watchdog->thread);
    g_cond_clear(&watchdog->changed);
    g_mutex_clear(&watchdog->lock);
    g_free(watchdog);
}

void watchdog_enter(Watchdog *watchdog)
{
    clockid_t clock = CLOCK_PROCESS_CPUTIME_ID;
    pthread_getcpuclockid(pthread_self(), &clock);
    atomic_store_explicit(&watchdog->clock, clock, memory_order_relaxed);
    atomic_fetch_add(&watchdog->crossings, 1);
}

void watchdog_leave(Watchdog *watchdog)
{
    atomic_fetch_add(&watchdog->crossings, 1);
}

bool watchdog_overdue(Watchdog *watchdog)
{
    return atomic_load_explicit(&watchdog->overdue, memory_order_relaxed);
}
