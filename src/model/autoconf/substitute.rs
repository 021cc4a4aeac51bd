//! Expands a macro's body for one call.

use super::call::NO_CALL;
use super::expand::{Definition, Expander, Mode, Site, parse, trimmed};
use super::macros::Role;
use crate::syntax::fragment::{Fragment, HOLE};
use crate::syntax::m4::{self, Reference};

/// A macro may be expanded inside itself this many times.
const RECURSION_LIMIT: usize = 24;
/// The same for unknown arguments, with which a recursion would never find its end.
const BLIND_RECURSION_LIMIT: usize = 3;

impl Expander<'_> {
    /// Returns whether the call left a whole command.
    pub fn expand_macro(
        &mut self,
        site: &Site,
        macro_: &Definition,
        output: &mut Fragment,
    ) -> bool {
        let is_blind = site.arguments.is_empty()
            || site
                .arguments
                .iter()
                .any(|each| each.has_call || each.text.text().contains(HOLE));
        let limit = if is_blind {
            BLIND_RECURSION_LIMIT
        } else {
            RECURSION_LIMIT
        };
        if self.active.iter().filter(|name| *name == site.name).count() >= limit {
            self.has_unseen_code = true;
            output.push_hole(NO_CALL, site.span);
            return false;
        }
        self.expanded.insert(site.name.into());
        self.active.push(site.name.into());
        let arguments: Vec<_> = site
            .arguments
            .iter()
            .map(|each| self.collected(each))
            .collect();
        let body = self.substitute(&macro_.body, site, Some(&arguments));
        let is_command =
            self.expand_body(site, &body, macro_.is_defun && site.is_statement, output);
        self.active.pop();
        is_command
    }

    /// m4 expands an unquoted name as it collects the argument, before the body can redefine it.
    fn collected(&mut self, argument: &m4::Argument) -> Fragment {
        let stack = self.definitions.get(argument.text.text().trim_ascii());
        let is_text = stack
            .and_then(|all| all.last())
            .is_some_and(|each| !each.is_defun);
        match argument.has_call && is_text {
            true => self.expanded(&argument.text, Mode::Text),
            false => argument.text.clone(),
        }
    }

    pub fn expand_template(&mut self, site: &Site, template: &str, output: &mut Fragment) {
        let mut body = Fragment::default();
        body.push_replaced(template, site.name_span);
        let arguments: Vec<_> = site
            .arguments
            .iter()
            .map(|each| trimmed(&each.text))
            .collect();
        let body = self.substitute(&body, site, Some(&arguments));
        let is_compound = template.contains('\n') && site.mode == Mode::Shell;
        self.expand_body(site, &body, is_compound, output);
    }

    /// A body that is shell code on its own becomes a block, and any other joins the text around it.
    pub fn expand_body(
        &mut self,
        site: &Site,
        body: &Fragment,
        may_stand_alone: bool,
        output: &mut Fragment,
    ) -> bool {
        if !may_stand_alone {
            self.expand(body, site.mode, output);
            self.note(site);
            return false;
        }
        let text = self.expanded(body, Mode::Shell);
        let script = parse(text.clone());
        if !script.problems.is_empty() && is_half_of_a_block(text.text()) {
            // Each macro around this one parses it again.
            self.spend(text.len(), site.span);
            output.push_part(&text, 0..text.len());
            self.note(site);
            return false;
        }
        let mut call = self.new_call(site, Role::Expanded);
        call.body = Some(self.keep(script));
        self.push_call(call, output);
        true
    }

    /// Puts the arguments in place of `$1` and its kin, or holes if there is no call.
    pub fn substitute(
        &mut self,
        body: &Fragment,
        site: &Site,
        arguments: Option<&[Fragment]>,
    ) -> Fragment {
        let mut output = Fragment::default();
        let mut run = 0;
        for (range, reference) in m4::references(body.text()) {
            output.push_part(body, run..range.start);
            run = range.end;
            let span = body.span(range).unwrap_or(site.name_span);
            let length = output.len();
            match (reference, arguments) {
                (Reference::Number(0), _) => output.push_replaced(site.name, span),
                (_, None) => output.push_hole(NO_CALL, span),
                (Reference::Count, Some(all)) => output.push_replaced(&all.len().to_string(), span),
                (Reference::Number(number), Some(all)) => {
                    if let Some(argument) = all.get(number - 1) {
                        output.push_part(argument, 0..argument.len());
                    }
                }
                (Reference::All { is_quoted }, Some(all)) => {
                    let (open, close) = match is_quoted {
                        true => (self.quotes.open.as_str(), self.quotes.close.as_str()),
                        false => ("", ""),
                    };
                    for (index, argument) in all.iter().enumerate() {
                        output.push_replaced(if index > 0 { "," } else { "" }, span);
                        output.push_replaced(open, span);
                        output.push_part(argument, 0..argument.len());
                        output.push_replaced(close, span);
                    }
                }
            }
            if !self.spend(output.len() - length, site.span) {
                break;
            }
        }
        output.push_part(body, run..body.len());
        output
    }
}

/// Whether the code opens or closes a compound command, or is an arm of one, for its caller.
fn is_half_of_a_block(text: &str) -> bool {
    let code = text
        .lines()
        .filter(|line| !line.trim_ascii_start().starts_with('#'));
    let words: Vec<_> = code.flat_map(|line| line.split([' ', '\t', ';'])).collect();
    let count = |word: &str| words.iter().filter(|each| **each == word).count();
    let pairs = [
        ("then", count("fi") + count("elif")),
        ("case", count("esac")),
        ("do", count("done")),
    ];
    pairs
        .into_iter()
        .any(|(opener, closers)| count(opener) != closers)
        || count("case") == 0 && text.contains(";;")
        || count("then") == 0 && count("else") > 0
}
