#include "sim/cli/dispatch.h"

#include "sim/cli/flags.h"
#include "sim/cli/help.h"

static bool check_operands(const Command *command, char **operands, GError **error)
{
    if (!command->operands && operands) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: found \"%s\", expected nothing more",
                    command->name, operands[0]);
        return false;
    }
    if (command->operands && command->operands[0] != '[' && !operands) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: %s given, expected %s, as in: %s", command->name,
                    command->offer.paths == PATHS_FILES ? "no file" : "nothing", command->operands,
                    command->examples[0]);
        return false;
    }
    return true;
}

static bool call(const Command *command, char **arguments, Screen *screen, Progress *progress,
                 Outcome *outcome, GError **error)
{
    g_auto(Typed) typed = {0};
    if (!flags_parse(arguments, command_flags(command), &typed, error)) {
        return false;
    }
    if (typed.given[FLAG_HELP]) {
        help_draw_command(screen, command);
        return true;
    }
    g_autofree char *line = flags_command_line(command->name, &typed);
    Options options = {.command = line, .style = screen->style, .progress = progress};
    return check_operands(command, typed.files, error) && flags_read(&typed, &options, error) &&
           command->function(&options, outcome, error);
}

bool dispatch(char **arguments, ScreenStyle style, Progress *progress, Outcome *outcome, GError **error)
{
    Screen screen = {.text = outcome->text, .style = style};
    if (!arguments[0]) {
        help_draw_overview(&screen);
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "hpasim: no command given");
        return false;
    }
    if (g_str_equal(arguments[0], "--version")) {
        screen_wrap(&screen, STYLE_PLAIN, 0, "hpasim " HPASIM_VERSION);
        return true;
    }
    const bool asks_help = g_str_equal(arguments[0], "--help") || g_str_equal(arguments[0], "-h");
    const Command *command = command_find(asks_help ? "help" : arguments[0], error);
    return command && call(command, arguments, &screen, progress, outcome, error);
}
