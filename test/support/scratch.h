/* A temporary folder for the files of one test. It goes, with all that is in it, when it is freed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Scratch Scratch;

Scratch *scratch_new(void);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* The path of `name` inside the folder. The folder owns the string. */
const char *scratch_path(Scratch *scratch, const char *name);

/* Writes a file, with the folders that lead to it, and returns its path. */
const char *scratch_write(Scratch *scratch, const char *name, const char *text);

bool scratch_has(Scratch *scratch, const char *name);
