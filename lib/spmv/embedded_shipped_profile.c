/* This file is written in C, because #embed is not part of C++23. */
#include <stddef.h>

/* NOLINTBEGIN(misc-use-internal-linkage): a C++ file declares and reads these. */
[[gnu::visibility("hidden")]] const unsigned char solver_advisor_embedded_shipped_profile[] = {
#embed "shipped.profile"
};
[[gnu::visibility("hidden")]] const size_t solver_advisor_embedded_shipped_profile_size =
    sizeof solver_advisor_embedded_shipped_profile;
/* NOLINTEND(misc-use-internal-linkage) */
