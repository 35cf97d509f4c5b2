#include "sim/cli/manpage.h"

#include "sim/cli/command_table.h"

/* Without hyphenation or stretched lines, which would break flags and paths. */
static const char OPENING[] =
    ".TH HPASIM 1 \"\" \"hpasim " HPASIM_VERSION "\" \"User Commands\"\n"
    ".nr HY 0\n.nh\n.ds AD l\n.ad l\n"
    ".SH NAME\n"
    "hpasim \\- " PROGRAM_SUMMARY "\n"
    ".SH SYNOPSIS\n"
    ".B hpasim\n"
    ".I COMMAND\n"
    ".RI [ FILE ...]\n"
    ".RI [ FLAGS ]\n"
    ".br\n"
    ".B hpasim \\-\\-version\n"
    ".SH DESCRIPTION\n"
    "hpasim plays out pods, the delay of metrics, autoscalers, cold starts and nodes.\n"
    "It says what the cluster will do, why, and which settings would do better.\n"
    "It never contacts a cluster.\n"
    "The result goes to standard output; errors and remarks go to standard error.\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nFine.\n"
    ".TP\n1\nIt worked, and the answer is no, as when an expectation is missed.\n"
    ".TP\n2\nBad input or usage, which includes all that the API server would refuse.\n"
    ".TP\n3\nAnything else, such as a full disk.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".TP\n.B PATH\nPlots are drawn if gnuplot is on it.\n"
    ".SH SEE ALSO\n"
    ".BR gnuplot (1),\n"
    ".BR kubectl (1)\n";

/* One line of text that roff prints as it is, so that it can be pasted. */
static void append_line(GString *page, const char *request, const char *text)
{
    static const char *const ESCAPES[][2] = {{"\\", "\\e"},  {"-", "\\-"},   {"'", "\\(aq"}, {"\"", "\\(dq"},
                                             {"`", "\\(ga"}, {"~", "\\(ti"}, {"^", "\\(ha"}};
    g_autoptr(GString) line = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(ESCAPES); i++) {
        g_string_replace(line, ESCAPES[i][0], ESCAPES[i][1], 0);
    }
    g_string_append_printf(page, "%s\\&%s\n", request, line->str);
}

static void append_command(GString *page, const Command *command)
{
    g_autofree char *usage = command_usage(command);
    g_autofree char *summary =
        g_strdup_printf("%c%s.", g_ascii_toupper(command->summary[0]), command->summary + 1);
    append_line(page, ".SS ", usage);
    append_line(page, "", summary);
    append_line(page, "", command->about);
    g_autoptr(GString) flags = g_string_new(NULL);
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_set_has(command->flags, id)) {
            g_string_append_printf(flags, " %s", FLAGS[id].name);
        }
    }
    if (flags->len > 0) {
        append_line(page, ".PP\nFlags:", flags->str);
    }
    for (const char *const *example = command->examples; *example; example++) {
        append_line(page, example == command->examples ? ".PP\n.RS 2\n$ " : ".br\n$ ", *example);
    }
    g_string_append(page, ".RE\n");
}

static void append_flag(GString *page, const Flag *flag)
{
    g_autofree char *usage = g_strjoin(" ", flag->name, flag->value, NULL);
    g_autofree char *help = g_strconcat(flag->help, flag->repeatable ? "; repeatable" : "", NULL);
    append_line(page, ".TP\n.B ", usage);
    append_line(page, "", help);
}

bool command_manpage(const Options *options G_GNUC_UNUSED, Outcome *outcome, GError **error G_GNUC_UNUSED)
{
    GString *page = outcome->text;
    g_string_append_printf(page, "%s.SH COMMANDS\n", OPENING);
    for (const Command *command = COMMANDS; command->name; command++) {
        append_command(page, command);
    }
    g_string_append(page, ".SH FLAGS\n");
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        append_flag(page, &FLAGS[id]);
    }
    g_string_append(page, CLOSING);
    return true;
}
