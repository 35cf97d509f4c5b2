/* Help for a terminal, made from the tables of commands and flags. Examples are never wrapped, so that they
 * can be pasted. */
#pragma once

#include "sim/cli/command_table.h"

void help_draw_overview(Screen *screen);
void help_draw_command(Screen *screen, const Command *command);

bool command_help(const Options *options, Outcome *outcome, GError **error);
