//! Shell text in configure scripts and recipes.
