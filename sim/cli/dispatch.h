/* From a command line to an outcome: the table of commands, and the help that is made from it. */
#pragma once

#include "sim/commands/commands.h"

/* `arguments` follow the program's name and end with NULL. */
bool dispatch(char **arguments, ScreenStyle style, Progress *progress, Outcome *outcome, GError **error);
