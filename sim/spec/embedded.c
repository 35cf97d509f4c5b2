#include "sim/spec/embedded.h"

#include <glib.h>

const EmbeddedFile *embedded_find(const EmbeddedFiles *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++) {
        if (g_str_equal(table->files[i].name, name)) {
            return &table->files[i];
        }
    }
    return NULL;
}
