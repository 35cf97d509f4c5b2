/* What a shell offers in the place of an operand or of a flag's value. Every word is a plain one, which no
 * shell needs quoted. */
#pragma once

#include <glib.h>

typedef enum {
    PATHS_NONE,
    PATHS_FILES,
    PATHS_FOLDERS,
} Paths;

typedef struct {
    Paths paths;
    const char *const *words; /* ending with NULL; or NULL */
    GStrv (*list)(void);      /* makes the words, where another table has them; or NULL */
} Offer;
