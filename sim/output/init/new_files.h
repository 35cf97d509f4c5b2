/* Files that are added among the user's own. None replaces anything, not even a dangling link, and either all
 * of a set stay or none does. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPtrArray *paths; /* written, and to be removed unless they are kept */
} NewFiles;

NewFiles new_files_begin(void);

/* A name that is taken is ERROR_INPUT; any other failure is ERROR_SYSTEM. */
bool new_files_write(NewFiles *files, const char *path, const char *text, GError **error);

void new_files_keep(NewFiles *files);

/* Removes those that were not kept. */
void new_files_clear(NewFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NewFiles, new_files_clear)

bool new_files_name_is_free(const char *path, GError **error);
