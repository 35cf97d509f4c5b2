#include "sim/spec/shell.h"

#include <string.h>

void shell_append_word(GString *command, const char *word)
{
    const char *rest = word + strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".,=:/-_%");
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", *rest || !*word ? quoted : word);
}
