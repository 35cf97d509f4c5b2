/* Every command, declared once. Dispatch, help, the man page and completion are all made from this table. */
#pragma once

#include "sim/cli/flag_table.h"
#include "sim/commands/commands.h"

#define PROGRAM_SUMMARY "simulates Kubernetes autoscaling offline, from your manifests and a load"

typedef struct {
    const char *name;
    const char *operands; /* in brackets if it can do without; NULL if it takes none */
    Offer offer;          /* for the operands */
    CommandFunc function;
    FlagSet flags;
    const char *summary;
    const char *about;
    const char *const *examples; /* at least one, ending with NULL */
} Command;

/* It ends with a row that has no name. */
extern const Command COMMANDS[];

/* For the caller to free. */
GStrv command_names(void);

/* NULL, and a message that suggests the nearest, if there is none. */
const Command *command_find(const char *name, GError **error);

/* Its own, and --help. */
FlagSet command_flags(const Command *command);

/* Such as "hpasim run FILE... [FLAGS]", for the caller to free. */
char *command_usage(const Command *command);
