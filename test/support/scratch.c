#include "test/support/scratch.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>

struct Scratch {
    char *folder;
    GPtrArray *paths;
};

Scratch *scratch_new(void)
{
    Scratch *scratch = g_new0(Scratch, 1);
    scratch->folder = g_dir_make_tmp("hpasim-test-XXXXXX", NULL);
    cr_assert_not_null(scratch->folder);
    scratch->paths = g_ptr_array_new_with_free_func(g_free);
    return scratch;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

void scratch_free(Scratch *scratch)
{
    nftw(scratch->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_ptr_array_unref(scratch->paths);
    g_free(scratch->folder);
    g_free(scratch);
}

const char *scratch_path(Scratch *scratch, const char *name)
{
    char *path = g_build_filename(scratch->folder, name, NULL);
    g_ptr_array_add(scratch->paths, path);
    return path;
}

const char *scratch_write(Scratch *scratch, const char *name, const char *text)
{
    const char *path = scratch_path(scratch, name);
    g_autofree char *parent = g_path_get_dirname(path);
    cr_assert_eq(g_mkdir_with_parents(parent, 0700), 0);
    cr_assert(g_file_set_contents(path, text, -1, NULL));
    return path;
}

bool scratch_has(Scratch *scratch, const char *name)
{
    return g_file_test(scratch_path(scratch, name), G_FILE_TEST_EXISTS);
}
