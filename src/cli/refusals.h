/* Shows a refusal as a compiler shows an error. */
#pragma once

#include "front/c/translate.h"

void print_refusal(struct arena *arena, const struct refusal *refusal);
