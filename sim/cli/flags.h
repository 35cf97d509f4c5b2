/* Every flag, declared once with its help, and the reading of them into a command's options. */
#pragma once

#include "sim/commands/commands.h"

typedef enum {
    FLAG_LOAD,
    FLAG_LOAD_COLUMN,
    FLAG_LOAD_VALUES,
    FLAG_LOAD_GAPS,
    FLAG_LOAD_DATES,
    FLAG_LOAD_SCALE,
    FLAG_LOAD_FROM,
    FLAG_OBSERVED,
    FLAG_WORKLOAD,
    FLAG_DURATION,
    FLAG_SET,
    FLAG_EXPECT,
    FLAG_POLICY,
    FLAG_VARY,
    FLAG_SEED,
    FLAG_SEEDS,
    FLAG_ENGINE,
    FLAG_KUBERNETES,
    FLAG_FEATURE_GATES,
    FLAG_JOBS,
    FLAG_SHARD,
    FLAG_SAMPLE,
    FLAG_AT,
    FLAG_FULL,
    FLAG_JSON,
    FLAG_OUT,
    FLAG_EXPORT,
    FLAG_PORT,
    FLAG_HELP,
    FLAG_COUNT,
} FlagId;

typedef uint64_t FlagSet;
#define FLAG(name) (UINT64_C(1) << FLAG_##name)
#define LOAD_FLAGS                                                                                           \
    (FLAG(LOAD) | FLAG(LOAD_COLUMN) | FLAG(LOAD_VALUES) | FLAG(LOAD_GAPS) | FLAG(LOAD_DATES) |               \
     FLAG(LOAD_SCALE) | FLAG(LOAD_FROM))

/* What was typed. Options point into it. */
typedef struct {
    GStrv values[FLAG_COUNT];   /* of each flag that takes one, in order */
    gboolean given[FLAG_COUNT]; /* of the others */
    GStrv files;
} Typed;

void typed_clear(Typed *typed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

/* `arguments` begin with the command's name. A flag outside `allowed` is bad usage. */
bool flags_parse(char **arguments, FlagSet allowed, Typed *typed, GError **error);

/* Fills in all but the width and colour of the style. */
bool flags_read(const Typed *typed, Options *options, GError **error);

/* The command, quoted for a shell, without the flags that cannot change its result. For the caller to free.
 */
char *flags_command_line(const char *name, const Typed *typed);

void flags_draw_help(Screen *screen, FlagSet allowed);
