//! The tree of a shell script.

use compact_str::CompactString;
use smallvec::SmallVec;

use crate::source::Span;
use crate::syntax::Problem;
use crate::syntax::fragment::HOLE;

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub body: List,
    pub problems: Vec<Problem>,
}

/// Statements that `;`, `&` or line ends separate.
pub type List = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    pub span: Span,
    pub command: Command,
    pub redirections: Box<[Redirection]>,
    /// The `;` or `&` that ends it.
    pub terminator: Option<Terminator>,
}

#[derive(Clone, Copy, Debug)]
pub struct Terminator {
    pub span: Span,
    pub is_background: bool,
}

#[derive(Clone, Debug)]
pub enum Command {
    /// Bash's `[[ ... ]]` and `(( ... ))` are simple commands named `[[` and `((...))`.
    Simple(Simple),
    Pipeline(List),
    /// `a && b || c`, which groups from the left.
    Chain {
        first: Box<Statement>,
        rest: Vec<(Connector, Statement)>,
    },
    Not(Box<Statement>),
    /// The `if`, each `elif`, and last the `else`, whose condition is empty.
    If(Vec<Branch>),
    Case {
        subject: Box<Word>,
        arms: Vec<Arm>,
    },
    For {
        variable: Box<Word>,
        words: Box<[Word]>,
        body: List,
    },
    /// `while` or `until`
    While {
        condition: List,
        body: List,
    },
    /// `{ ...; }`
    Group(List),
    /// `( ... )`
    Subshell(List),
    Function {
        /// Bash's word `function`.
        keyword: Option<Span>,
        name: Box<Word>,
        body: Box<Statement>,
    },
    /// What could be saved of a part that does not parse. It is not known when these run.
    Unparsed(List),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub condition: List,
    /// The `then` or `else`.
    pub keyword: Span,
    pub body: List,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: List,
}

#[derive(Clone, Debug, Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub span: Span,
    /// It may hold a [`HOLE`], or a subscript of Bash's.
    pub name: CompactString,
    /// The `=` or `+=`.
    pub operator: Span,
    pub appends: bool,
    pub value: Word,
}

#[derive(Clone, Debug)]
pub struct Redirection {
    /// The operator, with its descriptor.
    pub span: Span,
    /// Without the descriptor: `>`, `>>`, `>&`, `<<`, or Bash's `&>` and `<<<`.
    pub operator: &'static str,
    pub descriptor: Option<u8>,
    pub target: Word,
    /// A here-document's text.
    pub document: Option<Word>,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub span: Span,
    /// As the shell receives it, with its quotes, and [`HOLE`] for each hole.
    pub text: CompactString,
    /// Whether `span` holds exactly `text`.
    pub is_verbatim: bool,
    pub parts: Parts,
}

pub type Parts = SmallVec<[Part; 1]>;

#[derive(Clone, Debug)]
pub struct Part {
    /// Without the quotes around it.
    pub span: Span,
    pub quoting: Quoting,
    pub kind: PartKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    /// Single quotes or a backslash.
    Single,
    Double,
    /// Bash's `$'...'`.
    Dollar,
}

#[derive(Clone, Debug)]
pub enum PartKind {
    Literal {
        text: CompactString,
        /// Whether the part's span holds exactly `text`.
        is_verbatim: bool,
    },
    Parameter(Box<Parameter>),
    /// `$(...)` or backquotes.
    Substitution(List),
    /// `$((...))`
    Arithmetic(Vec<Part>),
    /// Bash's `<(...)` and `>(...)`.
    ProcessSubstitution(List),
    /// Bash's `(a b)` as the value of an assignment.
    Array(Vec<Word>),
    /// The number that was given to [`super::Fragment::push_hole`].
    Hole(u32),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// It may hold a [`HOLE`].
    pub name: CompactString,
    /// The `#` of a length, or Bash's `!`.
    pub prefix: Option<char>,
    /// Empty, one of POSIX's (`:-`, `=`, `%%`, ...) or one of Bash's (`/`, `:`, `^`, `,`, `[`).
    pub operator: &'static str,
    pub argument: Vec<Part>,
}

impl Parameter {
    /// Whether it is just `$name` or `${name}`.
    pub fn is_plain(&self) -> bool {
        self.prefix.is_none() && self.operator.is_empty() && !self.name.contains(HOLE)
    }
}

impl Part {
    pub fn literal(&self) -> Option<&str> {
        match &self.kind {
            PartKind::Literal { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn parameter(&self) -> Option<&Parameter> {
        match &self.kind {
            PartKind::Parameter(parameter) => Some(parameter),
            _ => None,
        }
    }

    /// Calls `visit` on this part and those inside it, but not on those of nested commands.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Part)) {
        visit(self);
        match &self.kind {
            PartKind::Parameter(parameter) => {
                parameter.argument.iter().for_each(|part| part.walk(visit));
            }
            PartKind::Arithmetic(parts) => parts.iter().for_each(|part| part.walk(visit)),
            PartKind::Array(words) => words.iter().for_each(|word| word.walk(visit)),
            _ => {}
        }
    }
}

impl Word {
    /// The word without its quotes, if nothing in it is expanded.
    pub fn literal(&self) -> Option<CompactString> {
        self.parts.iter().map(Part::literal).collect()
    }

    pub fn has_hole(&self) -> bool {
        self.text.contains(HOLE)
    }

    /// Calls `visit` on every part, but not on those of nested commands.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Part)) {
        self.parts.iter().for_each(|part| part.walk(visit));
    }
}

impl Simple {
    /// The command's name, if it is written out.
    pub fn name(&self) -> Option<CompactString> {
        self.words.first()?.literal()
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }
}

impl Statement {
    pub fn simple(&self) -> Option<&Simple> {
        match &self.command {
            Command::Simple(simple) => Some(simple),
            _ => None,
        }
    }

    /// Calls `visit` on the words that belong to this statement and not to one inside it.
    pub fn each_word<'a>(&'a self, visit: &mut impl FnMut(&'a Word)) {
        match &self.command {
            Command::Simple(simple) => {
                let values = simple.assignments.iter().map(|each| &each.value);
                values.chain(&simple.words).for_each(&mut *visit);
            }
            Command::Case { subject, arms } => {
                visit(subject);
                let patterns = arms.iter().flat_map(|arm| &arm.patterns);
                patterns.for_each(&mut *visit);
            }
            Command::For { words, .. } => words.iter().for_each(&mut *visit),
            _ => {}
        }
        for redirection in &self.redirections {
            visit(&redirection.target);
            redirection.document.iter().for_each(&mut *visit);
        }
    }

    /// Calls `visit` on this statement and all inside it, command substitutions included.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Statement)) {
        visit(self);
        let mut all = |list: &'a [Statement]| list.iter().for_each(|each| each.walk(visit));
        self.each_word(&mut |word| {
            word.walk(&mut |part| {
                if let PartKind::Substitution(list) | PartKind::ProcessSubstitution(list) =
                    &part.kind
                {
                    all(list);
                }
            });
        });
        match &self.command {
            Command::Simple(_) => {}
            Command::Pipeline(list)
            | Command::Group(list)
            | Command::Subshell(list)
            | Command::Unparsed(list)
            | Command::For { body: list, .. } => all(list),
            Command::Chain { first, rest } => {
                first.walk(visit);
                rest.iter().for_each(|(_, each)| each.walk(visit));
            }
            Command::Not(body) | Command::Function { body, .. } => body.walk(visit),
            Command::If(branches) => branches.iter().for_each(|branch| {
                all(&branch.condition);
                all(&branch.body);
            }),
            Command::Case { arms, .. } => arms.iter().for_each(|arm| all(&arm.body)),
            Command::While {
                condition, body, ..
            } => {
                all(condition);
                all(body);
            }
        }
    }
}
