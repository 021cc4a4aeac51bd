//! The expression that the words of a `test` command spell.

use crate::syntax::NESTING_LIMIT;
use crate::syntax::shell::{Simple, Word};

#[derive(Debug)]
pub enum Expression<'a> {
    /// A word, a unary operator with its operand, or a comparison, if it is well formed.
    Primary(&'a [Word]),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

pub fn is_binary_operator(word: &Word) -> bool {
    word.literal().is_some_and(|text| {
        matches!(
            text.as_str(),
            "=" | "=="
                | "!="
                | "-eq"
                | "-ne"
                | "-lt"
                | "-le"
                | "-gt"
                | "-ge"
                | "-nt"
                | "-ot"
                | "-ef"
        )
    })
}

pub fn is_unary_operator(word: &Word) -> bool {
    matches!(word.text().as_bytes(), [b'-', letter] if b"bcdefghknprstuwxzLS".contains(letter))
}

impl<'a> Expression<'a> {
    pub fn of(command: &'a Simple) -> Option<Self> {
        let (name, words) = command.words.split_first()?;
        let words = match (name.text(), words.split_last()) {
            ("test", _) => words,
            ("[", Some((last, words))) if last.text() == "]" => words,
            _ => return None,
        };
        let mut reader = Reader { words, depth: 0 };
        let expression = reader.any();
        reader.words.is_empty().then_some(expression)
    }

    pub fn each_primary(&self, visit: &mut dyn FnMut(&'a [Word])) {
        match self {
            Self::Primary(words) => visit(words),
            Self::Not(inner) => inner.each_primary(visit),
            Self::All(all) | Self::Any(all) => all.iter().for_each(|each| each.each_primary(visit)),
        }
    }
}

struct Reader<'a> {
    words: &'a [Word],
    depth: usize,
}

fn is(word: &Word, text: &str) -> bool {
    word.text().len() <= text.len() + 2 && word.literal().is_some_and(|own| own == text)
}

impl<'a> Reader<'a> {
    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.words.first().is_some_and(|word| is(word, text));
        self.words = &self.words[usize::from(is_there)..];
        is_there
    }

    fn joined(&mut self, by: &str, read: fn(&mut Self) -> Expression<'a>) -> Vec<Expression<'a>> {
        let mut all = vec![read(self)];
        while self.eat(by) {
            all.push(read(self));
        }
        all
    }

    fn any(&mut self) -> Expression<'a> {
        Expression::Any(self.joined("-o", |reader| {
            Expression::All(reader.joined("-a", Self::factor))
        }))
    }

    fn factor(&mut self) -> Expression<'a> {
        let is_comparison = self.words.len() > 2 && is_binary_operator(&self.words[1]);
        if !is_comparison && self.depth < NESTING_LIMIT / 4 {
            self.depth += 1;
            let inner = if self.eat("!") {
                Some(Expression::Not(Box::new(self.factor())))
            } else if self.eat("(") {
                let inner = self.any();
                self.eat(")");
                Some(inner)
            } else {
                None
            };
            self.depth -= 1;
            if let Some(inner) = inner {
                return inner;
            }
        }
        let least = if is_comparison { 3 } else { 1 };
        let ends = |word: &Word| is(word, "-a") || is(word, "-o") || is(word, ")");
        let length = self.words.iter().skip(least).position(ends);
        let length = length.map_or(self.words.len(), |length| length + least);
        let (primary, rest) = self.words.split_at(length);
        self.words = rest;
        Expression::Primary(primary)
    }
}
