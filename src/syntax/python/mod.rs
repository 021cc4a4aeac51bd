//! The Python of Spack recipes.
