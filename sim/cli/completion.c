#include "sim/cli/completion.h"

#include "sim/cli/command_table.h"

typedef enum {
    SHELL_BASH,
    SHELL_ZSH,
    SHELL_FISH,
} Shell;

const char *const COMPLETION_SHELLS[] = {
    [SHELL_BASH] = "bash", [SHELL_ZSH] = "zsh", [SHELL_FISH] = "fish", NULL};

/* With spaces between them; empty if there are none. */
static char *words_of(const Offer *offer)
{
    g_auto(GStrv) words = offer->list ? offer->list() : g_strdupv((char **)offer->words);
    return words ? g_strjoinv(" ", words) : g_strdup("");
}

/* All three shells read this kind of quoting. */
static void append_quoted(GString *script, const char *lead, const char *text)
{
    g_autofree char *quoted = g_shell_quote(text);
    g_string_append_printf(script, "%s%s", lead, quoted);
}

/* Paths are left to readline, which knows how to quote them, and offers them when no word fits. */
static const char BASH_OPENING[] = "# Completion of hpasim for bash, from `hpasim completion bash`.\n"
                                   "_hpasim() {\n"
                                   "    local word=$2 before=$3 flags='' words='' paths=''\n"
                                   "    # bash splits --flag=value into three words.\n"
                                   "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                                   "    case $COMP_CWORD:${COMP_WORDS[1]} in\n";

static const char BASH_CLOSING[] = "    esac\n"
                                   "    [[ $word == -* ]] && words=$flags\n"
                                   "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                                   "    [[ -z $paths ]] || compopt -o \"$paths\"\n"
                                   "}\n"
                                   "complete -F _hpasim hpasim\n";

static void append_bash_offer(GString *script, const char *pattern, const Offer *offer)
{
    static const char *const OPTIONS[] = {
        [PATHS_NONE] = "", [PATHS_FILES] = "default", [PATHS_FOLDERS] = "dirnames"};
    g_autofree char *words = words_of(offer);
    g_string_append_printf(script, "        %s) words='%s' paths='%s' ;;\n", pattern, words,
                           OPTIONS[offer->paths]);
}

static void append_bash_command(GString *script, const Command *command)
{
    g_autoptr(GString) flags = g_string_new(NULL);
    g_string_append_printf(script, "    *:%s)\n        case $before in\n", command->name);
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (!flag_set_has(command_flags(command), id)) {
            continue;
        }
        g_string_append_printf(flags, "%s ", FLAGS[id].name);
        if (FLAGS[id].value) {
            append_bash_offer(script, FLAGS[id].name, &FLAGS[id].offer);
        }
    }
    append_bash_offer(script, "*", &command->offer);
    g_string_append_printf(script, "        esac\n        flags='%s' ;;\n", g_strchomp(flags->str));
}

static void append_bash(GString *script)
{
    g_autofree char *names = words_of(&(Offer){.list = command_names});
    g_string_append_printf(script, "%s    1:*) words='%s' flags='--help --version' ;;\n", BASH_OPENING,
                           names);
    for (const Command *command = COMMANDS; command->name; command++) {
        append_bash_command(script, command);
    }
    g_string_append(script, BASH_CLOSING);
}

/* The ":message:action" that ends a spec of _arguments. */
static char *zsh_action(const char *message, const Offer *offer)
{
    g_autofree char *words = words_of(offer);
    if (*words) {
        return g_strdup_printf(offer->paths ? ":%s:{compadd %s || _files}" : ":%s:(%s)", message, words);
    }
    static const char *const ACTIONS[] = {
        [PATHS_NONE] = " ", [PATHS_FILES] = "_files", [PATHS_FOLDERS] = "_files -/"};
    return g_strdup_printf(":%s:%s", message, ACTIONS[offer->paths]);
}

static void append_zsh_flag(GString *script, const Flag *flag)
{
    g_autofree char *action = flag->value ? zsh_action(flag->value, &flag->offer) : g_strdup("");
    g_autofree char *spec = g_strdup_printf("%s%s%s[%s]%s", flag->repeatable ? "*" : "", flag->name,
                                            flag->value ? "=" : "", flag->help, action);
    append_quoted(script, " \\\n        ", spec);
}

static void append_zsh_command(GString *script, const Command *command)
{
    g_string_append_printf(script, "    %s) _arguments -S", command->name);
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_set_has(command_flags(command), id)) {
            append_zsh_flag(script, &FLAGS[id]);
        }
    }
    if (command->operands) {
        g_autofree char *action = zsh_action(command->operands, &command->offer);
        append_quoted(script, " \\\n        '*'", action);
    }
    g_string_append(script, " ;;\n");
}

static void append_zsh(GString *script)
{
    g_string_append(script, "#compdef hpasim\n"
                            "# Completion of hpasim for zsh, from `hpasim completion zsh`.\n"
                            "_hpasim() {\n"
                            "    local -a subcommands=(");
    for (const Command *command = COMMANDS; command->name; command++) {
        g_autofree char *entry = g_strconcat(command->name, ":", command->summary, NULL);
        append_quoted(script, "\n        ", entry);
    }
    g_string_append(script, ")\n"
                            "    if (( CURRENT == 2 )); then\n"
                            "        _describe command subcommands || compadd -- --help --version\n"
                            "        return\n"
                            "    fi\n"
                            "    shift words\n"
                            "    (( CURRENT-- ))\n"
                            "    case $words[1] in\n");
    for (const Command *command = COMMANDS; command->name; command++) {
        append_zsh_command(script, command);
    }
    g_string_append(
        script, "    esac\n"
                "}\n"
                "# Loaded from fpath, this file is the function's body; sourced, it registers the function.\n"
                "if [[ $funcstack[1] == _hpasim ]]; then _hpasim \"$@\"; else compdef _hpasim hpasim; fi\n");
}

static void append_fish_offer(GString *script, const Offer *offer)
{
    static const char *const OPTIONS[] = {
        [PATHS_NONE] = " -f", [PATHS_FILES] = "", [PATHS_FOLDERS] = " -f -a '(__fish_complete_directories)'"};
    g_autofree char *words = words_of(offer);
    g_string_append(script, OPTIONS[offer->paths]);
    if (*words) {
        append_quoted(script, " -a ", words);
    }
    g_string_append_c(script, '\n');
}

static void append_fish_command(GString *script, const Command *command)
{
    g_autofree char *within = g_strdup_printf("complete -c hpasim -n '__hpasim_is %s'", command->name);
    g_string_append_printf(script, "\ncomplete -c hpasim -n __hpasim_is -f -a %s", command->name);
    append_quoted(script, " -d ", command->summary);
    g_string_append_printf(script, "\n%s", within);
    append_fish_offer(script, &command->offer);
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        const Flag *flag = &FLAGS[id];
        if (flag_set_has(command_flags(command), id)) {
            g_string_append_printf(script, "%s -l %s%s", within, flag_bare_name(flag),
                                   flag->value ? " -r" : "");
            append_quoted(script, " -d ", flag->help);
            append_fish_offer(script, &flag->offer);
        }
    }
}

static void append_fish(GString *script)
{
    g_string_append(script,
                    "# Completion of hpasim for fish, from `hpasim completion fish`.\n"
                    "function __hpasim_is --description 'Whether this command, or none yet, is typed'\n"
                    "    set -l words (commandline -opc)\n"
                    "    test \"$words[2]\" = \"$argv[1]\"\n"
                    "end\n"
                    "complete -c hpasim -n __hpasim_is -l help -l version\n");
    for (const Command *command = COMMANDS; command->name; command++) {
        append_fish_command(script, command);
    }
}

bool command_completion(const Options *options, Outcome *outcome, GError **error)
{
    static void (*const WRITERS[])(GString *) = {
        [SHELL_BASH] = append_bash, [SHELL_ZSH] = append_zsh, [SHELL_FISH] = append_fish};
    g_autofree char *typed = g_strjoinv(" ", options->inputs.files);
    g_autoptr(Value) name = value_new_string((Origin){g_intern_static_string("completion"), 0}, typed);
    const Field field = field_root(name, NULL, error);
    const int shell = field_choice(&field, SHELL_BASH, COMPLETION_SHELLS);
    if (field_ok(&field)) {
        WRITERS[shell](outcome->text);
    }
    return field_ok(&field);
}
