/* From a command line to an outcome. A command is called only with flags that are its own and well formed,
 * and with operands if it needs them. */
#pragma once

#include "sim/commands/commands.h"

/* `arguments` follow the program's name and end with NULL. */
bool dispatch(char **arguments, ScreenStyle style, Progress *progress, Outcome *outcome, GError **error);
