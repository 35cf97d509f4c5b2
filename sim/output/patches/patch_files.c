#include "sim/output/patches/patch_output.h"
#include "sim/output/patches/patch_text.h"

void patch_files_add(ResultFiles *files, const Patch *patch)
{
    for (size_t i = 0; i < MAX(patch->objects->len, 1); i++) {
        g_autofree char *name = patch_file_name(i);
        GString *text = result_files_add(files, name, g_string_new(NULL));
        if (patch->objects->len > 1) {
            g_string_printf(text, "# This is patch %zu of %u; the answer needs them all.\n", i + 1,
                            patch->objects->len);
        }
        if (patch->objects->len == 0) {
            g_string_append(text, PATCH_NO_CHANGES "{}\n");
        } else {
            patch_append_object(text, patch->objects->pdata[i]);
        }
    }
}
