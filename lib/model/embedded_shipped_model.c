/* This file is C, because #embed is not part of C++23. */
#include <stddef.h>

/* NOLINTBEGIN(misc-use-internal-linkage): a C++ file declares and reads these. */
[[gnu::visibility("hidden")]] const unsigned char solver_advisor_embedded_shipped_model[] = {
#embed "shipped.model"
};
[[gnu::visibility("hidden")]] const size_t solver_advisor_embedded_shipped_model_size =
    sizeof solver_advisor_embedded_shipped_model;
/* NOLINTEND(misc-use-internal-linkage) */
