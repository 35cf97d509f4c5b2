/* Changing a value by a path such as `metrics[0].resource.name`.
 *
 * Keys are joined by dots. Brackets hold an index from 0, the `name` of an item of a list, or a key that has
 * dots in it. Maps that are missing on the way are made, and the index after the last adds an item. Null
 * unsets a key and removes an item, and makes nothing on the way. */
#pragma once

#include "sim/input/document/field.h"

/* A new value: `root`, which may be NULL, with the value of `setting` at `path`. It shares all that is off
 * the path. After a mistake, which goes to `setting`, it is `root` again, even NULL. Either way release it
 * with value_unref. */
const Value *value_path_set(const Value *root, const char *path, const Field *setting);
