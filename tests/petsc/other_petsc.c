/* A stub of a second PETSc library, which the Python package identifies by this function. */
/* NOLINTNEXTLINE(misc-use-internal-linkage) */
int KSPRegister(void) { return 0; }
