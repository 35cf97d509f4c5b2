/* Stands in for libFuzzer in the ordinary tests: feeds a target each file of a folder. One whose name starts
 * with "refused-" must be refused, and any other accepted. */
#include <stdio.h>

#include "test/fuzz/harness.h"

int main(int argc, char **argv)
{
    g_autoptr(GDir) folder = argc == 2 ? g_dir_open(argv[1], 0, NULL) : NULL;
    g_assert(folder);
    size_t count = 0, wrong = 0;
    for (const char *name; (name = g_dir_read_name(folder)); count++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL), *bytes = NULL;
        gsize size;
        g_assert(g_file_get_contents(path, &bytes, &size, NULL));
        fprintf(stderr, "%s\n", path);
        const bool accepted = fuzz_feed((const uint8_t *)bytes, size);
        if (accepted == g_str_has_prefix(name, "refused-")) {
            fprintf(stderr, "  WRONGLY %s\n",
                    accepted ? "ACCEPTED" : "REFUSED (G_MESSAGES_DEBUG=all says why)");
            wrong++;
        }
    }
    return count == 0 || wrong > 0;
}
