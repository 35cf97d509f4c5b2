/* Files that belong together, put into a folder all or not at all.
 *
 * They are written in full beside their place, and only then renamed, with signals held back. After a failure
 * the folder is as it was. Only files with the given mark (file_mark.h) are ever replaced or removed.
 * Failures are ERROR_SYSTEM. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct FileSet FileSet;

FileSet *file_set_new(void);
void file_set_free(FileSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileSet, file_set_free)

/* Takes over the contents. The name has no slash, and the mark is a constant. With `contents` NULL, an
 * earlier file of that name is removed if it has the mark, and left alone if not. */
void file_set_put(FileSet *set, const char *name, const char *mark, GString *contents);

/* Makes the folder if need be. */
bool file_set_write(const FileSet *set, const char *folder, GError **error);

/* Makes the folder, with those that lead to it, and fails unless files can be written there. */
bool file_set_make_folder(const char *folder, GError **error);
