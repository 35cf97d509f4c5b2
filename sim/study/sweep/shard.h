/* Shares of a sweep, run apart and joined again.
 *
 * Each carries a fingerprint of all that decides its rows, so shares that join give exactly the whole sweep.
 */
#pragma once

#include "sim/study/sweep/sweep.h"

typedef enum {
    PRINT_PROGRAM,
    PRINT_INPUTS,
    PRINT_RANGES,
    PRINT_SEEDS,
    PRINT_ENGINE,
    PRINT_PARTS,
} PrintPart;

/* Their names in a share's file, by part. */
extern const char *const PRINT_NAMES[PRINT_PARTS];

/* In parts, so that a refusal can say which one differs. */
typedef struct {
    char *of[PRINT_PARTS];
} Fingerprint;

/* `sweep` has run on `inputs`. */
Fingerprint fingerprint_of(const Sweep *sweep, const Inputs *inputs);
void fingerprint_clear(Fingerprint *fingerprint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fingerprint, fingerprint_clear)

typedef struct {
    const char *file; /* interned */
    Fingerprint fingerprint;
    Sweep *sweep;
} Shard;

void shard_free(Shard *shard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shard, shard_free)

/* The whole sweep from at least one Share, in any order; it takes their rows. Fails, naming them, if any are
 * from different inputs, repeated, partial or missing. */
Sweep *shards_join(const GPtrArray *shards, GError **error);
