//! m4 as autoconf configures it.
