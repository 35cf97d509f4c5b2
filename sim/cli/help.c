#include "sim/cli/help.h"

enum {
    SUMMARY_COLUMN = 15,
    FLAG_HELP_COLUMN = 24,
};

void help_draw_overview(Screen *screen)
{
    screen_wrap(screen, STYLE_PLAIN, 0, "hpasim " PROGRAM_SUMMARY ".");
    screen_heading(screen, "Usage: hpasim COMMAND [FILE...] [FLAGS]");
    screen_heading(screen, "Commands");
    for (const Command *command = COMMANDS; command->name; command++) {
        screen_row(screen, STYLE_PLAIN, command->name, SUMMARY_COLUMN, "%s", command->summary);
    }
    screen_heading(screen, "Examples");
    for (const Command *command = COMMANDS; command->name; command++) {
        if (command->flags) { /* the others only describe the program */
            screen_code(screen, 2, command->examples[0]);
        }
    }
    screen_gap(screen);
    screen_wrap(screen, STYLE_PLAIN, 0,
                "hpasim COMMAND --help lists its flags; hpasim --version names the release.");
    screen_wrap(screen, STYLE_PLAIN, 0,
                "Exit status: 0 fine, 1 the answer is no, 2 bad input or usage, 3 anything else.");
}

static void draw_flag(Screen *screen, const Flag *flag)
{
    g_autofree char *label = g_strjoin(" ", flag->name, flag->value, NULL);
    screen_row(screen, STYLE_PLAIN, label, FLAG_HELP_COLUMN, "%s%s", flag->help,
               flag->repeatable ? "; repeatable" : "");
}

void help_draw_command(Screen *screen, const Command *command)
{
    g_autofree char *usage = command_usage(command);
    screen_wrap(screen, STYLE_PLAIN, 0, "hpasim %s: %s", command->name, command->summary);
    screen_heading(screen, "Usage: %s", usage);
    screen_gap(screen);
    screen_wrap(screen, STYLE_PLAIN, 0, "%s", command->about);
    screen_heading(screen, "Flags");
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_set_has(command_flags(command), id)) {
            draw_flag(screen, &FLAGS[id]);
        }
    }
    screen_heading(screen, "%s", command->examples[1] ? "Examples" : "Example");
    for (const char *const *example = command->examples; *example; example++) {
        screen_code(screen, 2, *example);
    }
}

bool command_help(const Options *options, Outcome *outcome, GError **error)
{
    Screen screen = {.text = outcome->text, .style = options->style};
    if (!options->inputs.files) {
        help_draw_overview(&screen);
        return true;
    }
    const Command *command = command_find(options->inputs.files[0], error);
    if (command) {
        help_draw_command(&screen, command);
    }
    return command != NULL;
}
