//! How all of a project's CMake files use each name, whether or not the line ever runs.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use crate::syntax::cmake::{Argument, Command, Part, Script};

#[derive(Clone, Copy, Debug, Default)]
pub struct NameUse {
    /// In a reference, a placeholder or a condition. A `set` of the same name does not count.
    pub is_read: bool,
    /// As a bare argument of any other command, which may set it, or in `-DNAME=`.
    pub may_be_set: bool,
    /// In `if(DEFINED)`.
    pub is_tested_for_definition: bool,
    /// As the name of a function or macro, in lower case.
    pub is_routine: bool,
}

#[derive(Debug, Default)]
pub struct Names(FxHashMap<CompactString, NameUse>);

pub fn is_identifier(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && text.bytes().all(is_allowed)
}

pub fn is_condition(command: &Command) -> bool {
    matches!(command.name.as_str(), "if" | "elseif" | "while")
}

impl Names {
    pub fn get(&self, name: &str) -> NameUse {
        self.0.get(name).copied().unwrap_or_default()
    }

    pub(super) fn add_script(&mut self, script: &Script) {
        for command in &script.commands {
            let name = command.name.as_str();
            if let ("function" | "macro", Some(first)) = (name, command.arguments.first()) {
                self.entry(&first.text.to_ascii_lowercase()).is_routine = true;
            }
            if name.starts_with("end") || name == "else" {
                continue;
            }
            let mut previous = "";
            for argument in &command.arguments {
                self.add_argument(command, previous, argument);
                previous = argument.text;
            }
        }
    }

    fn add_argument(&mut self, command: &Command, previous: &str, argument: &Argument) {
        let is_assigned = |name: &str| command.name == "set" && command.arguments[0].text == name;
        argument.for_each_reference(&mut |reference| {
            if let Some(name) = reference.variable().filter(|name| !is_assigned(name)) {
                self.entry(name).is_read = true;
            }
        });
        for part in &argument.parts {
            if let Part::Placeholder(name, _) = part {
                self.entry(name).is_read = true;
            }
        }
        if let Some(definition) = argument.text.strip_prefix("-D") {
            let name = definition.split([':', '=']).next().unwrap_or_default();
            self.entry(name).may_be_set = true;
        } else if is_identifier(argument.text) {
            let entry = self.entry(argument.text);
            entry.is_read |= is_condition(command);
            entry.may_be_set |= !is_condition(command);
            entry.is_tested_for_definition |= previous == "DEFINED";
        }
    }

    fn entry(&mut self, name: &str) -> &mut NameUse {
        self.0.entry(name.into()).or_default()
    }
}
