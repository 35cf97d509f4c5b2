/* Completion scripts, made from the tables of commands and flags. A script holds all its words, so pressing
 * Tab never starts the program. */
#pragma once

#include "sim/commands/commands.h"

/* Ends with NULL. */
extern const char *const COMPLETION_SHELLS[];

bool command_completion(const Options *options, Outcome *outcome, GError **error);
