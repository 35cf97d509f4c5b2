/* The man page, as roff, made from the tables of commands and flags. It has no date, so that a build can be
 * reproduced. */
#pragma once

#include "sim/commands/commands.h"

bool command_manpage(const Options *options, Outcome *outcome, GError **error);
