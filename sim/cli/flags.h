/* From the words of a command line to a command's options. Any mistake is ERROR_INPUT, and names its flag. */
#pragma once

#include "sim/cli/flag_table.h"
#include "sim/commands/commands.h"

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

/* The command, quoted for a shell, without the flags that cannot change its result, and with secrets hidden.
 * For the caller to free. */
char *flags_command_line(const char *name, const Typed *typed);
