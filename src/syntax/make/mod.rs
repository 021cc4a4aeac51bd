//! Makefiles and automake files.
