#include "sim/output/formats/folder.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "sim/spec/error.h"

static bool fail(GError **error, const char *path, const char *action, const char *reason)
{
    g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "%s: cannot %s: %s", path, action, reason);
    return false;
}

bool folder_make(const char *folder, GError **error)
{
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           fail(error, folder, "make the folder", g_strerror(errno));
}

bool folder_write(const char *folder, const char *name, const GString *contents, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) problem = NULL;
    return g_file_set_contents(path, contents->str, (gssize)contents->len, &problem) ||
           fail(error, path, "write", problem->message);
}

bool folder_remove(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_unlink(path) == 0 || errno == ENOENT ||
           fail(error, path, "remove this earlier result", g_strerror(errno));
}
