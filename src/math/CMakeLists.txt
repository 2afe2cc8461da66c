add_library(weft_math INTERFACE)
