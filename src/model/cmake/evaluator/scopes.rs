//! Where variables are kept: nested scopes, and the cache behind them.

use std::rc::Rc;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::logic::Guard;
use crate::model::value::Value;

/// Nothing for a variable that was unset.
pub(super) type Binding = Option<Value>;
type MacroArguments = Option<Rc<FxHashMap<CompactString, Value>>>;

pub(super) struct Variables {
    /// Innermost last. A scope holds only what was set in it.
    scopes: Vec<Scope>,
    pub cache: FxHashMap<CompactString, Value>,
    /// What was read before anything set it, and so is expected from outside.
    pub expected: FxHashSet<CompactString>,
    /// A macro's parameters are no variables: only references in its own body see them.
    pub macro_arguments: MacroArguments,
}

#[derive(Default)]
struct Scope {
    guard: Guard,
    bindings: FxHashMap<CompactString, Binding>,
}

impl Variables {
    pub fn new() -> Self {
        Self {
            scopes: vec![Scope::default()],
            cache: FxHashMap::default(),
            expected: FxHashSet::default(),
            macro_arguments: None,
        }
    }

    pub fn push_scope(&mut self, guard: &Guard) {
        self.scopes.push(Scope {
            guard: guard.clone(),
            bindings: FxHashMap::default(),
        });
    }

    pub fn pop_scope(&mut self) {
        self.scopes.pop();
    }

    pub fn top(&self) -> usize {
        self.scopes.len() - 1
    }

    /// Replaces the innermost scope's entry, and returns the old one.
    pub fn bind(&mut self, name: &str, binding: Option<Binding>) -> Option<Binding> {
        let top = self.top();
        match binding {
            Some(binding) => self.scopes[top].bindings.insert(name.into(), binding),
            None => self.scopes[top].bindings.remove(name),
        }
    }

    pub fn bind_in(&mut self, scope: usize, name: &str, binding: Binding) {
        self.scopes[scope].bindings.insert(name.into(), binding);
    }

    /// The guard under which the scope was entered.
    pub fn guard_of(&self, scope: usize) -> &Guard {
        &self.scopes[scope].guard
    }

    pub fn local(&self, name: &str) -> Option<&Value> {
        self.scopes[self.top()].bindings.get(name)?.as_ref()
    }

    fn binding_in(&self, scope: usize, name: &str) -> Option<&Binding> {
        let mut scopes = self.scopes[..=scope].iter().rev();
        scopes.find_map(|scope| scope.bindings.get(name))
    }

    pub fn get_in(&self, scope: usize, name: &str) -> Option<&Value> {
        let normal = self.binding_in(scope, name).and_then(Option::as_ref);
        normal.or_else(|| self.cache.get(name))
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.get_in(self.top(), name)
    }

    pub fn has_normal(&self, name: &str) -> bool {
        matches!(self.binding_in(self.top(), name), Some(Some(_)))
    }

    pub fn is_unset(&self, name: &str) -> bool {
        matches!(self.binding_in(self.top(), name), Some(None)) && !self.cache.contains_key(name)
    }

    /// What the enclosing directory sees, or nothing at the top.
    pub fn inherited(&self, name: &str) -> Option<&Value> {
        self.binding_in(self.top().checked_sub(1)?, name)?.as_ref()
    }

    pub fn is_outermost(&self) -> bool {
        self.top() == 0
    }
}
