/* What is asked of the table of commands, also by the commands in it. */
#include "sim/cli/command_table.h"
#include "sim/input/document/suggest.h"

GStrv command_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const Command *command = COMMANDS; command->name; command++) {
        g_strv_builder_add(names, command->name);
    }
    return g_strv_builder_end(names);
}

const Command *command_find(const char *name, GError **error)
{
    for (const Command *command = COMMANDS; command->name; command++) {
        if (g_str_equal(name, command->name)) {
            return command;
        }
    }
    g_auto(GStrv) names = command_names();
    g_autofree char *hint = suggest_text(name, (const char *const *)names);
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "hpasim: \"%s\" is not a command, %s", name, hint);
    return NULL;
}

FlagSet command_flags(const Command *command)
{
    return command->flags | FLAG(HELP);
}

char *command_usage(const Command *command)
{
    return g_strconcat("hpasim ", command->name, command->operands ? " " : "",
                       command->operands ? command->operands : "", command->flags ? " [FLAGS]" : "", NULL);
}
