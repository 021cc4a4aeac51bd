//! How code is written in its m4 file, for findings and fixes that concern the quotes.

use super::Model;
use crate::finding::Edit;
use crate::source::Span;

impl Model<'_> {
    /// The m4 quotes around the words from `first` to `last`, with at most blanks and `!` between.
    pub fn quotes_around(&self, first: Span, last: Span) -> Option<Span> {
        if first.file != last.file || last.end < first.start {
            return None;
        }
        let source = self.project.source_of(first);
        let before = source.text()[..first.start as usize].trim_end_matches([' ', '\t', '!']);
        let after = source.text()[last.end as usize..].trim_start_matches([' ', '\t']);
        let end = source.text().len() - after.strip_prefix(']')?.len();
        Some(source.span(before.strip_suffix('[')?.len()..end))
    }

    /// Whether these quotes enclose a whole argument of a macro.
    pub fn is_argument(&self, quotes: Span) -> bool {
        let text = self.project.source_of(quotes).text();
        text[..quotes.start as usize]
            .trim_end()
            .ends_with(['(', ','])
            && text[quotes.end as usize..]
                .trim_start()
                .starts_with([')', ','])
    }

    /// Adds a line before a statement, if that opens a line of its own.
    pub fn line_above(&self, statement: Span, line: &str) -> Option<Edit> {
        let source = self.project.source_of(statement);
        let start = source.lines(statement).start as usize;
        let opens_line = start + source.indentation(statement).len() == statement.start as usize;
        (opens_line && !source.text()[..start].ends_with("\\\n"))
            .then(|| Edit::insert_line_above(source, statement, line))
    }
}
