/* The folder of result files. Each file appears whole or not at all, under a name of ours. Failures are
 * ERROR_SYSTEM. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Makes the folder, with those that lead to it, unless it is there. */
bool folder_make(const char *folder, GError **error);

bool folder_write(const char *folder, const char *name, const GString *contents, GError **error);

/* For a file that this result lacks, so that an earlier result's is not taken for it. */
bool folder_remove(const char *folder, const char *name, GError **error);
