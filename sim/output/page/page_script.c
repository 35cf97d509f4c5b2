#include "sim/output/page/page_script.h"

#include <gio/gio.h>
#include <string.h>

#include "sim/spec/embedded.h"

extern const EmbeddedFiles page_assets, chart_library;

/* A module in a data: URL has no folder, so modules name each other through an import map. */
#define MODULE_PREFIX "hpasim/"

enum {
    DIGITS = 10,     /* a millisecond in a run of months */
    COMPRESSION = 4, /* of 9 */
};

char *page_script_json(const json_t *value)
{
    g_autofree char *dumped = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
    g_assert(dumped);
    g_auto(GStrv) pieces = g_strsplit(dumped, "<", -1);
    return g_strjoinv("\\u003c", pieces);
}

json_t *page_script_pack(json_t *value)
{
    g_autofree char *text = page_script_json(value);
    json_decref(value);
    g_autoptr(GZlibCompressor) compressor = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB, COMPRESSION);
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(compressor));
    const bool written = g_output_stream_write_all(stream, text, strlen(text), NULL, NULL, NULL) &&
                         g_output_stream_close(stream, NULL, NULL);
    g_assert(written);
    GMemoryOutputStream *packed = G_MEMORY_OUTPUT_STREAM(memory);
    g_autofree char *encoded = g_base64_encode(g_memory_output_stream_get_data(packed),
                                               g_memory_output_stream_get_data_size(packed));
    return json_string(encoded);
}

static char *data_url(const EmbeddedFile *script)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)script->bytes, script->size);
    return g_strconcat("data:text/javascript;charset=utf-8;base64,", encoded, NULL);
}

static void add_module(json_t *imports, const char *name)
{
    g_autofree char *specifier = g_strconcat(MODULE_PREFIX, name, NULL);
    if (json_object_get(imports, specifier)) {
        return;
    }
    const EmbeddedFile *module = embedded_find(&page_assets, name);
    g_assert(module);
    g_autofree char *url = data_url(module);
    json_put(imports, specifier, json_string(url));
    g_auto(GStrv) pieces = g_regex_split_simple("^import .* from \"" MODULE_PREFIX "(.*)\";$", module->bytes,
                                                G_REGEX_MULTILINE, 0);
    for (guint i = 1; i < g_strv_length(pieces); i += 2) {
        add_module(imports, pieces[i]);
    }
}

void page_script_append(GString *page, const char *entry, json_t *data)
{
    const EmbeddedFile *library = embedded_find(&chart_library, "dygraph.min.js");
    if (library) {
        g_autofree char *url = data_url(library);
        g_string_append_printf(page, "<script src=\"%s\"></script>\n", url);
    }
    g_autoptr(json_t) map = json_pack("{s{}}", "imports");
    add_module(json_object_get(map, "imports"), entry);
    g_autofree char *map_text = page_script_json(map);
    g_autofree char *data_text = page_script_json(data);
    json_decref(data);
    g_string_append_printf(page,
                           "<script type=\"application/json\" id=\"page-data\">%s</script>\n"
                           "<script type=\"importmap\">%s</script>\n"
                           "<script type=\"module\">import \"" MODULE_PREFIX "%s\";</script>\n",
                           data_text, map_text, entry);
}
