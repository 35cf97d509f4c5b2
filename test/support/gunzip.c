#include "test/support/gunzip.h"

#include <gio/gio.h>

char *gunzip_text(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *packed = NULL;
    gsize size = 0;
    g_file_get_contents(path, &packed, &size, &error);
    g_assert_no_error(error);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) unpacking = g_converter_output_stream_new(memory, G_CONVERTER(gzip));
    g_assert_true(g_output_stream_write_all(unpacking, packed, size, NULL, NULL, NULL));
    g_assert_true(g_output_stream_close(unpacking, NULL, NULL));
    GMemoryOutputStream *result = G_MEMORY_OUTPUT_STREAM(memory);
    return g_strndup(g_memory_output_stream_get_data(result), g_memory_output_stream_get_data_size(result));
}
