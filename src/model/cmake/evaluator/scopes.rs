//! Where variables are kept: nested scopes, and the cache behind them.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::model::cmake::uses::{Id, Uses};
use crate::model::logic::Guard;
use crate::model::value::Value;

/// Nothing for a variable that was unset.
pub(super) type Binding = Option<Value>;
type MacroArguments = Option<Rc<FxHashMap<CompactString, Value>>>;

/// A name is looked up once, however many scopes there are.
pub(super) struct Variables {
    pub uses: Uses,
    by_id: Vec<Variable>,
    /// Innermost last.
    scopes: Vec<Scope>,
    /// A macro's parameters are no variables: only references in its own body see them.
    pub macro_arguments: MacroArguments,
}

#[derive(Default)]
pub(super) struct Variable {
    /// The open scopes that set it, innermost last.
    bindings: SmallVec<[(usize, Binding); 1]>,
    pub cached: Option<Value>,
    /// Whether it was read before anything set it, and so is expected from outside.
    pub is_expected: bool,
}

#[derive(Default)]
struct Scope {
    guard: Guard,
    bound: Vec<Id>,
}

impl Variable {
    fn binding_in(&self, scope: usize) -> Option<&Binding> {
        let found = self.bindings.iter().rfind(|(set_in, _)| *set_in <= scope);
        found.map(|(_, binding)| binding)
    }

    pub fn value_in(&self, scope: usize) -> Option<&Value> {
        let normal = self.binding_in(scope).and_then(Option::as_ref);
        normal.or(self.cached.as_ref())
    }

    pub fn value(&self) -> Option<&Value> {
        self.value_in(usize::MAX)
    }

    /// What the scope itself set.
    pub fn local_to(&self, scope: usize) -> Option<&Value> {
        let (set_in, binding) = self.bindings.last()?;
        binding.as_ref().filter(|_| *set_in == scope)
    }

    pub fn is_normal(&self) -> bool {
        matches!(self.bindings.last(), Some((_, Some(_))))
    }

    pub fn is_unset(&self) -> bool {
        matches!(self.bindings.last(), Some((_, None))) && self.cached.is_none()
    }
}

impl Variables {
    pub fn new() -> Self {
        Self {
            uses: Uses::default(),
            by_id: Vec::new(),
            scopes: vec![Scope::default()],
            macro_arguments: None,
        }
    }

    pub fn id(&mut self, name: &str) -> Id {
        let id = self.uses.id(name);
        if id.0 == self.by_id.len() {
            self.by_id.push(Variable::default());
        }
        id
    }

    pub fn find(&self, name: &str) -> Option<&Variable> {
        self.uses.find(name).map(|id| &self[id])
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.find(name)?.value()
    }

    pub fn is_unset(&self, name: &str) -> bool {
        self.find(name).is_some_and(Variable::is_unset)
    }

    pub fn push_scope(&mut self, guard: &Guard) {
        self.scopes.push(Scope {
            guard: guard.clone(),
            bound: Vec::with_capacity(32),
        });
    }

    pub fn pop_scope(&mut self) {
        let top = self.top();
        for id in self.scopes.pop().into_iter().flat_map(|scope| scope.bound) {
            self.take(top, id);
        }
    }

    pub fn top(&self) -> usize {
        self.scopes.len() - 1
    }

    /// Removes the entry of `scope`, which is the innermost.
    fn take(&mut self, scope: usize, id: Id) -> Option<Binding> {
        let bindings = &mut self[id].bindings;
        bindings.last().filter(|(set_in, _)| *set_in == scope)?;
        bindings.pop().map(|(_, binding)| binding)
    }

    /// Replaces the innermost scope's entry, and returns the old one.
    pub fn bind(&mut self, id: Id, binding: Option<Binding>) -> Option<Binding> {
        match binding {
            Some(binding) => self.bind_in(self.top(), id, binding),
            None => self.take(self.top(), id),
        }
    }

    pub fn bind_in(&mut self, scope: usize, id: Id, binding: Binding) -> Option<Binding> {
        let bindings = &mut self.by_id[id.0].bindings;
        let inner = bindings.iter().rev().take_while(|it| it.0 > scope).count();
        let at = bindings.len() - inner;
        if let Some((_, old)) = bindings[..at].last_mut().filter(|it| it.0 == scope) {
            return Some(std::mem::replace(old, binding));
        }
        bindings.insert(at, (scope, binding));
        self.scopes[scope].bound.push(id);
        None
    }

    /// The guard under which the scope was entered.
    pub fn guard_of(&self, scope: usize) -> &Guard {
        &self.scopes[scope].guard
    }

    /// What the enclosing directory sees, or nothing at the top.
    pub fn inherited(&self, name: &str) -> Option<&Value> {
        let parent = self.top().checked_sub(1)?;
        self.find(name)?.binding_in(parent)?.as_ref()
    }

    pub fn is_outermost(&self) -> bool {
        self.top() == 0
    }
}

impl Index<Id> for Variables {
    type Output = Variable;

    fn index(&self, id: Id) -> &Variable {
        &self.by_id[id.0]
    }
}

impl IndexMut<Id> for Variables {
    fn index_mut(&mut self, id: Id) -> &mut Variable {
        &mut self.by_id[id.0]
    }
}
