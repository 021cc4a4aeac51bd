//! The model of autoconf files.

use super::Visitor;
use crate::project::Project;
use crate::source::{Source, Span};

pub struct Model<'a> {
    pub project: &'a Project,
}

pub fn read(_project: &Project, _visitor: &dyn Visitor) {}

pub fn statements(_source: &Source) -> Vec<Span> {
    Vec::new()
}
