#include "sim/output/init/new_files.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "sim/spec/error.h"

NewFiles new_files_begin(void)
{
    return (NewFiles){g_ptr_array_new_with_free_func(g_free)};
}

bool new_files_name_is_free(const char *path, GError **error)
{
    GStatBuf status;
    if (g_lstat(path, &status) != 0) {
        return true;
    }
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                "%s: it exists already and was left as it is, expected a new name: --out NAME.lua", path);
    return false;
}

bool new_files_write(NewFiles *files, const char *path, const char *text, GError **error)
{
    if (!new_files_name_is_free(path, error)) {
        return false;
    }
    FILE *file = fopen(path, "wx");
    bool written = false;
    if (file) {
        g_ptr_array_add(files->paths, g_strdup(path));
        written = fputs(text, file) != EOF;
        written = fclose(file) == 0 && written;
    }
    if (!written) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "%s: cannot write: %s", path, g_strerror(errno));
    }
    return written;
}

void new_files_keep(NewFiles *files)
{
    g_ptr_array_set_size(files->paths, 0);
}

void new_files_clear(NewFiles *files)
{
    for (guint i = 0; i < files->paths->len; i++) {
        g_unlink(files->paths->pdata[i]);
    }
    g_ptr_array_unref(files->paths);
}
