//! The model of make files.

use super::Visitor;
use crate::project::Project;
use crate::source::{Source, Span};

pub struct Model<'a> {
    pub project: &'a Project,
}

pub fn read(_project: &Project, _visitor: &dyn Visitor) {}

pub fn statements(_source: &Source, _dialect: crate::project::Dialect) -> Vec<Span> {
    Vec::new()
}
