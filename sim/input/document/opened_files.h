/* The files that one command has read, so that no result is written over one. The command owns the record and
 * hands it down to text_file_open, which alone adds to it. Whoever has no result to write hands down NULL.
 * For one thread. */
#pragma once

#include <glib.h>

typedef struct OpenedFiles OpenedFiles;

OpenedFiles *opened_files_new(void);
void opened_files_free(OpenedFiles *opened);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenedFiles, opened_files_free)

void opened_files_add(OpenedFiles *opened, const char *path);

/* Ends with NULL. The caller frees the list, but not its items. */
const char **opened_files_list(const OpenedFiles *opened);
