#include "sim/output/formats/html.h"

#include "sim/output/formats/plain_text.h"
#include "sim/spec/embedded.h"

extern const EmbeddedFiles page_assets;

void html_begin(GString *page, const char *title)
{
    g_string_append(
        page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n" HTML_MARK "\n");
    html_element(page, "title", NULL, title);
    g_string_append_printf(page, "<style>\n%s</style>\n</head>\n<body>\n",
                           embedded_find(&page_assets, "page.css")->bytes);
}

void html_end(GString *page)
{
    g_string_append(page, "</body>\n</html>\n");
}

void html_sentence(GString *page, const char *text)
{
    g_auto(GStrv) pieces = plain_text_split_code(text);
    for (size_t i = 0; pieces[i]; i++) {
        html_printf(page, i % 2 == 0 ? "%s" : "<code>%s</code>", pieces[i]);
    }
}

void html_printf(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    /* A file's name may be in any encoding. */
    g_autofree char *valid = g_utf8_make_valid(markup, -1);
    g_string_append(page, valid);
}

void html_element(GString *page, const char *tag, const char *css_class, const char *text)
{
    if (css_class != NULL) {
        html_printf(page, "<%s class=\"%s\">%s</%s>\n", tag, css_class, text, tag);
    } else {
        html_printf(page, "<%s>%s</%s>\n", tag, text, tag);
    }
}
