/* Tells ThreadSanitizer of the order that GLib's locks and reference counts give. They use futexes and
 * atomics inside a library that is not instrumented, so it cannot see them. The linker's --wrap leads calls
 * here. */
#include <glib.h>

// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
/* Declared here, since clang-tidy comes without the sanitizers' headers. */
void __tsan_acquire(void *address);
void __tsan_release(void *address);

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name

WRAPPED(g_mutex_lock);
WRAPPED(g_mutex_trylock);
WRAPPED(g_mutex_unlock);
WRAPPED(g_cond_wait);
WRAPPED(g_cond_wait_until);
WRAPPED(g_atomic_ref_count_dec);
WRAPPED(g_atomic_rc_box_release_full);

void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

gboolean __wrap_g_mutex_trylock(GMutex *mutex)
{
    const gboolean locked = __real_g_mutex_trylock(mutex);
    if (locked) {
        __tsan_acquire(mutex);
    }
    return locked;
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

void __wrap_g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean __wrap_g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    const gboolean signalled = __real_g_cond_wait_until(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return signalled;
}

gboolean __wrap_g_atomic_ref_count_dec(gatomicrefcount *count)
{
    __tsan_release(count);
    const gboolean last = __real_g_atomic_ref_count_dec(count);
    if (last) {
        __tsan_acquire(count);
    }
    return last;
}

static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(void *box)
{
    __tsan_acquire(box);
    clear_box(box);
}

void __wrap_g_atomic_rc_box_release_full(void *box, GDestroyNotify clear)
{
    __tsan_release(box);
    clear_box = clear;
    __real_g_atomic_rc_box_release_full(box, acquire_and_clear);
}
// NOLINTEND(clang-diagnostic-reserved-identifier)
