/* Files compiled into the program by embed_files() of scripts/cmake/embed.cmake, so that it needs nothing
 * installed beside it. Whoever uses a table declares it: `extern const EmbeddedFiles NAME;`. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;  /* the path from the table's root, such as "surge/scenario.lua" */
    const char *bytes; /* followed by a zero, so that text is a string */
    size_t size;       /* without that zero */
} EmbeddedFile;

typedef struct {
    const EmbeddedFile *files; /* sorted by name */
    size_t count;
} EmbeddedFiles;

/* NULL if there is no such file. */
const EmbeddedFile *embedded_find(const EmbeddedFiles *table, const char *name);
