/* Settings by path: `[WORKLOAD:]PREFIX.KEY...`. They change the documents before defaulting and validation,
 * so a setting is checked by whatever reads the field that it reaches. A prefix is a row of the table in
 * settings.c, or the `setting` of an autoscaler's kind. */
#pragma once

#include "sim/input/document/opened_files.h"
#include "sim/input/documents.h"

/* The value of a setting as typed after `option`, which must be interned: YAML, or for a load whatever --load
 * takes. Release it with value_unref. */
const Value *settings_read_value(const char *path, const char *text, const char *option, OpenedFiles *opened,
                                 GError **error);

/* Whether that is more than YAML: Lua, or a load, which may name a file. */
bool settings_value_is_script(const char *path, const char *text);

/* Applies a map of paths to values, in order, to linked documents. `workload`, which may be NULL, stands in
 * for a missing `WORKLOAD:`. */
void settings_apply(Documents *documents, const Field *settings, const char *workload);

/* `text`, which begins with a path, with `WORKLOAD:` in front if the path takes one and has none. */
char *settings_for_workload(const char *text, const char *workload);
