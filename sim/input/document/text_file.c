#include "sim/input/document/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <string.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unistd.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define EXPECTED_TEXT "expected text in UTF-8, or UTF-16 with a byte order mark"

enum {
    BLOCK_BYTES = 1 << 16,
    LONGEST_MARK_BYTES = 4,
};

const char *text_file_name(const char *path)
{
    return g_intern_string(strcmp(path, "-") == 0 ? "stdin" : path);
}

bool text_file_check_size(size_t bytes, int limit_mib, Origin origin, GError **error)
{
    if (bytes > (size_t)limit_mib << 20) {
        origin_fail(error, origin, "the file is over the limit of %d %s",
                    limit_mib % 1024 ? limit_mib : limit_mib / 1024, limit_mib % 1024 ? "MiB" : "GiB");
        return false;
    }
    return true;
}

bool text_file_check(const GString *text, Origin origin, GError **error)
{
    if (strlen(text->str) < text->len) {
        origin_fail(error, (Origin){origin.file, 0},
                    "the file holds NUL bytes, so it is compressed, a workbook or binary; " EXPECTED_TEXT);
        return false;
    }
    const char *line = text->str;
    for (; line && strncmp(line, UTF8_MARK, strlen(UTF8_MARK)) != 0; origin.line++) {
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    }
    if (line) {
        origin_fail(error, origin,
                    "found a byte order mark, as when files are joined; save them without one");
    }
    return !line;
}

/* Fewer only at the end, or before a failure, which the next read meets again. */
static const char *buffered(GInputStream *file, size_t least, size_t *count)
{
    GBufferedInputStream *stream = G_BUFFERED_INPUT_STREAM(file);
    while (g_buffered_input_stream_get_available(stream) < least &&
           g_buffered_input_stream_fill(stream, -1, NULL, NULL) > 0) {
    }
    return g_buffered_input_stream_peek_buffer(stream, count);
}

char *text_file_peek(GInputStream *file, size_t size)
{
    size_t count;
    const char *bytes = buffered(file, size, &count);
    return g_strndup(bytes, MIN(size, count));
}

/* ICU names the encoding that a byte order mark stands for, and GIO converts from it. */
static GInputStream *as_utf8(GInputStream *bytes, Origin origin, GError **error)
{
    size_t count;
    const char *head = buffered(bytes, LONGEST_MARK_BYTES, &count);
    int32_t mark_bytes = 0;
    const char *encoding =
        ucnv_detectUnicodeSignature(head, (int32_t)count, &mark_bytes, &(UErrorCode){U_ZERO_ERROR});
    g_input_stream_skip(bytes, (gsize)mark_bytes, NULL, NULL);
    if (!encoding || g_str_equal(encoding, "UTF-8")) {
        return g_object_ref(bytes);
    }
    g_autoptr(GCharsetConverter) converter = g_charset_converter_new("UTF-8", encoding, NULL);
    if (!converter) {
        origin_fail(error, origin, "the file is in %s; " EXPECTED_TEXT, encoding);
        return NULL;
    }
    g_autoptr(GInputStream) text = g_converter_input_stream_new(bytes, G_CONVERTER(converter));
    return g_buffered_input_stream_new_sized(text, BLOCK_BYTES);
}

GInputStream *text_file_open(const char *path, int limit_mib, OpenedFiles *opened, GError **error)
{
    const Origin origin = {text_file_name(path), 0};
    const bool is_stdin = g_str_equal(path, "-");
    const int descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    g_autoptr(GInputStream) file = descriptor < 0 ? NULL : g_unix_input_stream_new(descriptor, TRUE);
    struct stat status;
    if (!file || fstat(descriptor, &status) != 0) {
        origin_fail(error, origin, "cannot open it: %s", g_strerror(errno));
        return NULL;
    }
    if (opened) {
        opened_files_add(opened, is_stdin ? "/dev/stdin" : path);
    }
    g_autoptr(GInputStream) bytes = g_buffered_input_stream_new_sized(file, BLOCK_BYTES);
    return text_file_check_size((size_t)status.st_size, limit_mib, origin, error)
               ? as_utf8(bytes, origin, error)
               : NULL;
}

gssize text_file_read_block(GInputStream *file, char *block, size_t size, Origin origin, GError **error)
{
    g_autoptr(GError) problem = NULL;
    const gssize count = g_input_stream_read(file, block, size, NULL, &problem);
    if (g_error_matches(problem, G_IO_ERROR, G_IO_ERROR_INVALID_DATA) ||
        g_error_matches(problem, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT)) {
        origin_fail(error, (Origin){origin.file, 0},
                    "it is not in the encoding that its byte order mark names; save it as UTF-8");
    } else if (problem) {
        origin_fail(error, (Origin){origin.file, 0}, "cannot read it: %s", problem->message);
    }
    return count;
}

char *text_file_read_rest(GInputStream *file, Origin origin, int limit_mib, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char block[BLOCK_BYTES];
    gssize count;
    do {
        count = text_file_read_block(file, block, sizeof block, origin, error);
        size_t ahead; /* counted now, since a GString doubles when it is exactly full */
        buffered(file, count > 0, &ahead);
        if (count < 0 || !text_file_check_size(text->len + (size_t)count + ahead, limit_mib, origin, error)) {
            return NULL;
        }
        g_string_append_len(text, block, count);
    } while (count > 0 && !memchr(block, '\0', (size_t)count)); /* a NUL settles it, however much follows */
    return text_file_check(text, (Origin){origin.file, 1}, error) ? g_utf8_make_valid(text->str, -1) : NULL;
}

char *text_file_read(const char *path, int limit_mib, size_t *length, OpenedFiles *opened, GError **error)
{
    g_autoptr(GInputStream) file = text_file_open(path, limit_mib, opened, error);
    char *text = file ? text_file_read_rest(file, (Origin){text_file_name(path), 0}, limit_mib, error) : NULL;
    if (text && length) {
        *length = strlen(text);
    }
    return text;
}

bool text_file_is_pipe(const char *path)
{
    return g_str_equal(path, "-") || g_str_equal(path, "/dev/stdin") || g_str_has_prefix(path, "/dev/fd/") ||
           (g_file_test(path, G_FILE_TEST_EXISTS) &&
            !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

bool text_file_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot + 1, extension) == 0;
}
