#include "ir/image.h"
