/* Files that were dropped on the page. They stay in the server's memory, under an id that only who has their
 * content can know, and reach the disk only for as long as a run reads them. */
#pragma once

#include "sim/input/document/json.h"

enum {
    UPLOAD_MOST_MIB = 64,
    UPLOADS_MOST_MIB = 256, /* in all; the oldest go first */
};

typedef struct Uploads Uploads;

Uploads *uploads_new(void);
void uploads_free(Uploads *uploads);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Uploads, uploads_free)

/* Returns its id, which the store owns. Refuses a script, and a name that is not that of a plain file. */
const char *uploads_add(Uploads *uploads, const char *name, GBytes *content, GError **error);

/* The files that a request names under `manifests` and `trace`, in a private folder that goes with this. */
typedef struct {
    char *folder;    /* NULL if it names none */
    GStrv manifests; /* names in the folder; NULL for none */
    char *trace;     /* likewise */
} Unpacked;

bool uploads_unpack(const Uploads *uploads, const json_t *request, Unpacked *unpacked, GError **error);
void unpacked_clear(Unpacked *unpacked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unpacked, unpacked_clear)
