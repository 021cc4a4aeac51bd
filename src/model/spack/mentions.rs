//! Which variants a file may read. It errs on the side of "may".

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use super::spec;
use crate::syntax::python::{Kind, Node};

/// The file's strings are only searched when a rule asks.
#[derive(Default)]
pub struct Mentions {
    /// The strings that are not documentation, a declaration or a dependency, each on a line.
    strings: String,
    names: std::sync::OnceLock<Names>,
    /// Some variant is read by a name that is put together.
    has_computed_reads: bool,
    /// The file goes through all variants of a spec.
    reads_all: bool,
}

#[derive(Default)]
struct Names {
    exact: FxHashSet<CompactString>,
    /// Every word, in case a name is put together from one.
    parts: FxHashSet<CompactString>,
}

impl Mentions {
    pub(super) fn collect(body: &Node) -> Self {
        let mut mentions = Self::default();
        mentions.visit(body);
        mentions
    }

    pub fn may_read(&self, variant: &str) -> bool {
        let names = self.names.get_or_init(|| self.index());
        let variant = variant.to_ascii_lowercase();
        self.reads_all
            || self.names(&variant)
            || words(&variant)
                .last()
                .is_some_and(|part| names.parts.contains(part))
    }

    /// Whether a string is the variant's name, or holds it as in a spec.
    pub(super) fn names(&self, variant: &str) -> bool {
        let names = self.names.get_or_init(|| self.index());
        names.exact.contains(variant.to_ascii_lowercase().as_str())
    }

    fn index(&self) -> Names {
        let strings = self.strings.to_ascii_lowercase();
        let exact = strings
            .lines()
            .flat_map(|line| spec::marked_names(line).chain([line]));
        let parts = words(&strings).filter(|_| self.has_computed_reads);
        Names {
            exact: exact.map(CompactString::from).collect(),
            parts: parts.map(CompactString::from).collect(),
        }
    }

    fn visit(&mut self, node: &Node) {
        let mut children = &node.children[..];
        match node.parts() {
            (Kind::Text, _) => {
                let text = node.quoted().map_or("", |(text, _)| text);
                let is_template = matches!(text, "+" | "~")
                    || ["+{", "~{", "+%s", "~%s"]
                        .iter()
                        .any(|sign| text.starts_with(sign));
                self.has_computed_reads |= is_template;
                self.strings.extend([text, "\n"]);
            }
            (Kind::Block, statements) => {
                let code = statements
                    .iter()
                    .filter(|statement| statement.kind != Kind::Text);
                return code.for_each(|statement| self.visit(statement));
            }
            (Kind::Keyword, [key, _]) if matches!(key.text, "description" | "msg") => return,
            (Kind::Subscript | Kind::Membership, [one, two]) => {
                let is_subscript = node.kind == Kind::Subscript;
                let (owner, key) = if is_subscript { (one, two) } else { (two, one) };
                if let (Kind::Attribute, [spec, attribute]) = owner.parts()
                    && attribute.text == "variants"
                {
                    self.note_read(Some(key));
                    self.visit(spec);
                    return self.visit(key);
                }
                if owner.text.ends_with("spec") {
                    if is_subscript && key.literal().is_some() {
                        // `spec["mpi"]` is a dependency.
                        return self.visit(owner);
                    }
                    self.note_read(Some(key).filter(|_| !is_subscript));
                }
            }
            (Kind::Attribute, [_, attribute]) => self.reads_all |= attribute.text == "variants",
            (Kind::Call, _) => match node.called_name().map_or("", |name| name.text) {
                "version" | "maintainers" if node.receiver().is_none() => return,
                "variant" | "depends_on" | "provides" | "extends"
                    if node
                        .positional(0)
                        .is_some_and(|first| first.literal().is_some()) =>
                {
                    children = &node.arguments()[1..];
                }
                "satisfies" | "when" | "enable_or_disable" | "with_or_without" => {
                    self.note_read(node.keyword("variant").or(node.positional(0)));
                }
                "define_from_variant" => {
                    self.note_read(node.argument(1, "variant").or(node.positional(0)));
                }
                _ => self.note_read(node.keyword("when")),
            },
            _ => {}
        }
        children.iter().for_each(|child| self.visit(child));
    }

    fn note_read(&mut self, name: Option<&Node>) {
        self.has_computed_reads |= name.is_some_and(|name| name.literal().is_none());
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty())
}
