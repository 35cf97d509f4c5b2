/* The paths in a scenario are relative to its folder. */
#pragma once

#include <glib.h>

/* As this process must open it. For the caller to free. */
static inline char *scenario_file_path(const char *folder, const char *written)
{
    return g_path_is_absolute(written) || g_str_equal(folder, ".") ? g_strdup(written)
                                                                   : g_build_filename(folder, written, NULL);
}
