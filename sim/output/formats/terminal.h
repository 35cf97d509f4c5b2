/* Blocks as text for a terminal. Its only control characters are line ends and its own colours. */
#pragma once

#include "sim/output/formats/block.h"

/* Prose is broken between words to fit `width` cells; code, charts and tables are not. */
void terminal_append(GString *text, const Block *block, int width, bool colour);
