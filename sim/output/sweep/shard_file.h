/* The stored form of a shard, hpasim-share/1: JSON with every digit, so that it reads back to the same bits.
 */
#pragma once

#include "sim/input/document/opened_files.h"
#include "sim/study/sweep/shard.h"

enum {
    SHARDS_MOST = 100000
};

void shard_file_append(GString *text, const Sweep *sweep, const Fingerprint *fingerprint);

/* Adds a shard for each in the file, where they may stand back to back; there is at least one. "-" is
 * standard input. Their rows are in order and their own, though some may be lacking. */
bool shard_file_read(const char *path, GPtrArray *shards, OpenedFiles *opened, GError **error);
