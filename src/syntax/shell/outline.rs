//! The outline of a script that tree-sitter-bash gets to see.
//!
//! It holds the reserved words and operators, and an `x` for each simple command. The grammar's
//! weak spots are all inside words, tests and here-documents, so it never meets them.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::lexer::{Token, TokenKind};

/// The parser reports its progress every hundred steps or so. A sound outline needs far fewer
/// reports than it has bytes.
const SPARE_REPORTS: usize = 100;

#[derive(Default)]
pub(super) struct Outline {
    text: String,
    /// Each word's offset in the text, and the index of its token.
    tokens: Vec<(usize, usize)>,
}

/// What the next token is to the grammar.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Command,
    Argument,
    /// After `fi`, `done`, `esac`, `}` or a subshell.
    Closed,
    /// The word after `for`, `case` or `function`.
    Name,
    AfterName,
    /// The words of a `for`.
    Items,
    /// Where a `case` may have its next pattern.
    Arm,
    Pattern,
}

pub(super) fn is_reserved(word: &str) -> bool {
    place_after(word).is_some()
}

fn place_after(word: &str) -> Option<Place> {
    match word {
        "if" | "then" | "elif" | "else" | "while" | "until" | "do" | "{" | "!" => {
            Some(Place::Command)
        }
        "fi" | "done" | "esac" | "}" => Some(Place::Closed),
        "for" | "case" | "function" => Some(Place::Name),
        _ => None,
    }
}

impl Outline {
    pub fn of(tokens: &[Token]) -> Self {
        let mut outline = Self::default();
        let mut place = Place::Command;
        let mut opener = "";
        for (index, token) in tokens.iter().enumerate() {
            let text = token.text();
            let (shown, next) = match (&token.kind, place) {
                (TokenKind::Operator("\n"), Place::Command | Place::Arm) => ("", place),
                (TokenKind::Operator("\n" | ";"), Place::AfterName) => (text, place),
                (TokenKind::Operator("(" | "|"), Place::Arm | Place::Pattern) => {
                    (text, Place::Pattern)
                }
                (TokenKind::Operator(")"), Place::Argument | Place::Closed) => {
                    (text, Place::Closed)
                }
                (TokenKind::Operator(";;" | ";&" | ";;&"), _) => (";;", Place::Arm),
                (TokenKind::Operator(_), _) => (text, Place::Command),
                (_, Place::Argument | Place::Items) => ("", place),
                (TokenKind::Redirection(_), Place::Closed) => ("", place),
                (_, Place::Name) => ("x", Place::AfterName),
                (_, Place::AfterName) if text == "in" && opener == "case" => (text, Place::Arm),
                (_, Place::AfterName) if text == "in" => ("in x", Place::Items),
                (_, Place::Arm) if text == "esac" => (text, Place::Closed),
                (_, Place::Arm | Place::Pattern) => ("x", Place::Pattern),
                _ => match place_after(text) {
                    Some(next) => {
                        // The grammar wants a separator in `fi fi` and `for x do`.
                        let follows_name = place == Place::AfterName && text == "do";
                        if (place == Place::Closed || follows_name) && !outline.is_separated() {
                            outline.text.push_str("; ");
                        }
                        opener = text;
                        (text, next)
                    }
                    None => ("x", Place::Argument),
                },
            };
            if !shown.is_empty() {
                outline.tokens.push((outline.text.len(), index));
                outline.text.push_str(shown);
                outline.text.push(' ');
            }
            place = next;
        }
        outline.text.push('\n');
        outline
    }

    fn is_separated(&self) -> bool {
        self.text.ends_with("; ") || self.text.ends_with("\n ")
    }

    /// The index of the token that is shown at or before `offset`.
    pub fn token_at(&self, offset: usize) -> usize {
        let after = self.tokens.partition_point(|&(at, _)| at <= offset);
        let entry = self.tokens.get(after.saturating_sub(1));
        entry.map_or(0, |&(_, index)| index)
    }

    /// There is no tree if the work would be out of proportion to the text.
    pub fn parse(&self) -> Option<Tree> {
        thread_local! {
            static PARSER: RefCell<Option<Parser>> = RefCell::new({
                let mut parser = Parser::new();
                let language = tree_sitter_bash::LANGUAGE.into();
                parser.set_language(&language).ok().map(|()| parser)
            });
        }
        let bytes = self.text.as_bytes();
        let mut reports = 0;
        let mut progress = |_: &ParseState| {
            reports += 1;
            match reports > SPARE_REPORTS + bytes.len() / 8 {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        PARSER.with_borrow_mut(|parser| {
            let parser = parser.as_mut()?;
            parser.reset();
            let options = ParseOptions::new().progress_callback(&mut progress);
            let mut read = |offset: usize, _| bytes.get(offset..).unwrap_or_default();
            parser.parse_with_options(&mut read, None, Some(options))
        })
    }
}
