#include "sim/output/formats/yaml_out.h"

#include "sim/output/formats/plain_text.h"

void yaml_append_comment(GString *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *comment = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *plain = plain_text(comment);
    g_string_append_printf(text, "# %s\n", plain);
}
