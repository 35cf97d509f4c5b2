#include "sim/input/document/opened_files.h"

struct OpenedFiles {
    GHashTable *paths;
};

OpenedFiles *opened_files_new(void)
{
    OpenedFiles *opened = g_new(OpenedFiles, 1);
    opened->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return opened;
}

void opened_files_free(OpenedFiles *opened)
{
    g_hash_table_unref(opened->paths);
    g_free(opened);
}

void opened_files_add(OpenedFiles *opened, const char *path)
{
    g_hash_table_add(opened->paths, g_strdup(path));
}

const char **opened_files_list(const OpenedFiles *opened)
{
    return (const char **)g_hash_table_get_keys_as_array(opened->paths, NULL);
}
