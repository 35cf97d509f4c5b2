/* Whole Kubernetes objects as YAML, which hpasim reads back. An object that has lost its possible secrets
 * carries a mark from then on, and is never written so that kubectl would apply it: that would strip the live
 * one. */
#pragma once

#include "sim/input/document/value.h"

/* A copy with that mark. */
Value *object_marked_redacted(const Value *object);

/* `objects` is a list. */
GString *objects_text(const Value *objects);
