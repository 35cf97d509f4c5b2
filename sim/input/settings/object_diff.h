/* The difference between two versions of an object's `spec`, in the three forms that kubectl applies.
 *
 * Each form turns `before` into `after`. All results are new references. */
#pragma once

#include "sim/input/document/value.h"

/* From the simplest up. */
typedef enum {
    PATCH_MERGE,     /* RFC 7386: a list is replaced whole */
    PATCH_STRATEGIC, /* of built-in kinds: containers and the like are merged by name */
    PATCH_JSON,      /* RFC 6902 */
} PatchType;

/* The simplest type whose patch holds nothing that stays the same. */
PatchType diff_type(const Value *before, const Value *after, bool built_in);

/* A merge patch, in which null removes a key. */
const Value *diff_merge(const Value *before, const Value *after, bool strategic);

/* Appends the operations of a JSON patch, below `pointer`. Before an item of a list is touched, a `test`
 * checks what names it; where items share a name, it checks the old values too. */
void diff_append_operations(Value *operations, const char *pointer, const Value *before, const Value *after);

/* `value` is borrowed, and NULL for "remove". */
void diff_append_operation(Value *operations, const char *name, const char *pointer, const Value *value);

/* The JSON pointer (RFC 6901) to a key below `pointer`, for the caller to free. */
char *diff_pointer(const char *pointer, const char *key);
