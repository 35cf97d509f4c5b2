#include "sim/output/formats/file_set.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "sim/output/formats/file_mark.h"
#include "sim/output/formats/signals.h"
#include "sim/spec/error.h"

typedef struct {
    char *name;
    const char *mark;
    GString *contents; /* NULL: to be removed */
} File;

struct FileSet {
    GArray *files;
};

/* Where a file stands, and in the staging folder where its new and its earlier contents wait. */
typedef struct {
    const GString *contents;
    char *path, *staged, *earlier;
    bool has_earlier;
} Swap;

static void file_clear(void *data)
{
    File *file = data;
    g_free(file->name);
    if (file->contents) {
        g_string_free(file->contents, TRUE);
    }
}

static void swap_clear(void *data)
{
    Swap *swap = data;
    g_free(swap->path);
    g_free(swap->staged);
    g_free(swap->earlier);
}

FileSet *file_set_new(void)
{
    FileSet *set = g_new(FileSet, 1);
    set->files = g_array_new(FALSE, FALSE, sizeof(File));
    g_array_set_clear_func(set->files, file_clear);
    return set;
}

void file_set_free(FileSet *set)
{
    g_array_unref(set->files);
    g_free(set);
}

void file_set_put(FileSet *set, const char *name, const char *mark, GString *contents)
{
    g_assert(!strchr(name, '/'));
    const File file = {g_strdup(name), mark, contents};
    g_array_append_val(set->files, file);
}

static bool fail(GError **error, const char *path, const char *action)
{
    g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "%s: cannot %s: %s; no file was changed", path, action,
                g_strerror(errno));
    return false;
}

bool file_set_make_folder(const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return fail(error, folder, "make the folder");
    }
    return g_access(folder, W_OK) == 0 || fail(error, folder, "write");
}

static GArray *plan_swaps(const FileSet *set, const char *folder, const char *staging, GError **error)
{
    g_autoptr(GArray) swaps = g_array_new(FALSE, FALSE, sizeof(Swap));
    g_array_set_clear_func(swaps, swap_clear);
    for (guint i = 0; i < set->files->len; i++) {
        const File *file = &g_array_index(set->files, File, i);
        Swap swap = {file->contents, g_build_filename(folder, file->name, NULL),
                     g_strdup_printf("%s/new-%u", staging, i), g_build_filename(staging, file->name, NULL),
                     false};
        swap.has_earlier = file_has_mark(swap.path, file->mark);
        g_array_append_val(swaps, swap);
        if (file->contents && !swap.has_earlier && !file_check_replaceable(swap.path, file->mark, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&swaps);
}

/* What takes the place of an earlier file must be on the disk first; a network's may only then say that it is
 * full. */
static bool stage(const Swap *swap, GError **error)
{
    const GString *contents = swap->contents;
    FILE *file = fopen(swap->staged, "wb");
    if (!file) {
        return fail(error, swap->path, "write");
    }
    if (fwrite(contents->str, 1, contents->len, file) != contents->len || fflush(file) != 0 ||
        (swap->has_earlier && fsync(fileno(file)) != 0)) {
        fail(error, swap->path, "write");
        fclose(file);
        return false;
    }
    return fclose(file) == 0 || fail(error, swap->path, "write");
}

/* All earlier files leave before a new one comes, so the folder never holds some of each. */
static bool exchange(const Swap *swaps, size_t count, GError **error)
{
    size_t left = 0;
    size_t come = 0;
    while (left < count &&
           (!swaps[left].has_earlier || g_rename(swaps[left].path, swaps[left].earlier) == 0)) {
        left++;
    }
    while (left == count && come < count &&
           (!swaps[come].contents || g_rename(swaps[come].staged, swaps[come].path) == 0)) {
        come++;
    }
    if (come == count) {
        return true;
    }
    fail(error, swaps[left < count ? left : come].path, "replace it");
    while (come-- > 0) {
        if (swaps[come].contents) {
            g_unlink(swaps[come].path);
        }
    }
    while (left-- > 0) {
        g_rename(swaps[left].earlier, swaps[left].path);
    }
    return false;
}

static bool write_by_way_of(const FileSet *set, const char *folder, const char *staging, GError **error)
{
    g_autoptr(GArray) planned = plan_swaps(set, folder, staging, error);
    if (!planned) {
        return false;
    }
    const Swap *swaps = (const Swap *)(void *)planned->data;
    bool written = true;
    for (guint i = 0; written && i < planned->len; i++) {
        written = !swaps[i].contents || stage(&swaps[i], error);
    }
    written = written && exchange(swaps, planned->len, error);
    for (guint i = 0; i < planned->len; i++) {
        g_unlink(written ? swaps[i].earlier : swaps[i].staged);
    }
    return written;
}

bool file_set_write(const FileSet *set, const char *folder, GError **error)
{
    if (!file_set_make_folder(folder, error)) {
        return false;
    }
    /* Programs that write to one folder take turns, where its file system has locks. */
    const int lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    const HeldSignals held = signals_hold(HOLD_ALL);

    g_autofree char *staging = g_build_filename(folder, ".hpasim-XXXXXX", NULL);
    const bool written =
        g_mkdtemp(staging) ? write_by_way_of(set, folder, staging, error) : fail(error, folder, "write");
    g_rmdir(staging);

    signals_release(&held);
    close(lock);
    return written;
}
